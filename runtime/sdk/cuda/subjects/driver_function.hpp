#pragma once

#include <cstddef>
#include <memory>

#include "sdk/cuda/subjects/stage_function.hpp"
#include "sdk/jit/compiler.hpp"

namespace gpusweep {
namespace sdk {

struct loaded_module;

// A kernel that was compiled at run time. Old runtimes can't launch one, so it goes through the
// driver, in the runtime's context. Its module stays loaded for the life of the process, unless
// it is a private one, which has __device__ and __constant__ variables of its own.
class driver_function : public stage_function {
 public:
  // Loading waits for the device.
  explicit driver_function(const compiled_program& program, bool is_private = false);

  int most_threads() const;
  int registers() const;
  std::size_t spill_bytes() const;
  std::size_t static_shared_bytes() const;
  int blocks_per_sm(std::uint64_t threads, std::size_t shared_bytes) const;

  void prepare(const grid& shape) const override;
  void launch(const grid& shape, cudaStream_t stream, void** arguments) const override;
  void* symbol(std::size_t number) const override;
  void* variable(const std::string& name, std::size_t bytes) const override;
  void restore_variables(std::size_t symbols, cudaStream_t stream) const override;

 private:
  int attribute(int which) const;

  const compiled_program* program_;
  std::shared_ptr<const loaded_module> module_;
  void* function_ = nullptr;
};

}  // namespace sdk
}  // namespace gpusweep
