#pragma once

#include <cstddef>

#include "sdk/cuda/check.hpp"
#include "sdk/jit/compiler.hpp"
#include "sdk/workload/grid.hpp"

namespace gpusweep {
namespace sdk {

// A kernel that was compiled at run time. Old runtimes can't launch one, so it goes through the
// driver, in the runtime's context. Its module stays loaded for the life of the process.
class driver_function {
 public:
  // Loading waits for the device.
  explicit driver_function(const compiled_program& program);

  int most_threads() const;
  int registers() const;
  std::size_t static_shared_bytes() const;
  int blocks_per_sm(std::uint64_t threads, std::size_t shared_bytes) const;

  // `arguments` point to the values.
  void launch(const grid& shape, cudaStream_t stream, void** arguments) const;

 private:
  int attribute(int which) const;

  void* function_ = nullptr;
};

}  // namespace sdk
}  // namespace gpusweep
