#pragma once

#include <cstdint>

#include "kernel_spec/own_buffer.hpp"
#include "sdk/cuda/handles.hpp"

// CUDA arrays, and the textures and surfaces that a kernel reads them through.
namespace gpusweep {
namespace sdk {

// Holds a cudaArray_t. Throws `unsupported` beyond the device's sizes.
allocation allocate_array(const argument& described);

// `linear` holds the array's rows one after the other, wherever it is.
void copy_to_array(void* array, const void* linear, const argument& described, cudaStream_t on);
void copy_from_array(void* linear, void* array, const argument& described, cudaStream_t on);

// A texture or a surface object over a buffer's memory or array.
class image_object {
 public:
  image_object(const argument_definition& given, const own_buffer& buffer, void* address);
  ~image_object();
  image_object(const image_object&) = delete;
  image_object& operator=(const image_object&) = delete;

  std::uint64_t handle() const { return handle_; }

 private:
  bool is_surface_;
  unsigned long long handle_ = 0;
};

}  // namespace sdk
}  // namespace gpusweep
