#pragma once

#include "sdk/cuda/compat.hpp"
#include "sdk/cuda/device.hpp"
#include "sdk/cuda/handles.hpp"

namespace gpusweep {
namespace sdk {

// Evicts the L2 cache by overwriting a buffer of its size. When not enabled it does nothing.
class l2_flusher {
 public:
  explicit l2_flusher(bool enabled)
      : bytes_(enabled ? static_cast<std::size_t>(device().l2_bytes) : 0) {
    if (bytes_ != 0) scratch_ = allocate_device(bytes_);
  }

  void flush(cudaStream_t on) const {
    if (bytes_ == 0) return;
    release_persisting_lines();
    GPUSWEEP_CUDA(cudaMemsetAsync(scratch_.get(), 0, bytes_, on));
    GPUSWEEP_CUDA(cudaStreamSynchronize(on));
  }

 private:
  std::size_t bytes_;
  allocation scratch_;
};

}  // namespace sdk
}  // namespace gpusweep
