#pragma once

#include <memory>
#include <vector>

#include "sdk/cell.hpp"
#include "sdk/cuda/check.hpp"
#include "sdk/grid.hpp"
#include "sdk/kernel_descriptor.hpp"

namespace gpusweep {
namespace sdk {

// A cell's kernel, compiled and loaded. The workload sees kernels only through this.
class kernel {
 public:
  kernel() = default;
  kernel(const kernel&) = delete;
  kernel& operator=(const kernel&) = delete;
  virtual ~kernel() = default;

  // Fixes the grid for the launches that follow, and describes the kernel on that grid.
  virtual kernel_descriptor configure(const cell& cell, const grid& shape) = 0;

  // The function to ask the runtime about.
  virtual const void* entry() const = 0;

  // `buffers` are device addresses, in the order of the descriptor's arguments.
  virtual void launch(const std::vector<void*>& buffers, cudaStream_t stream) const = 0;
};

std::unique_ptr<kernel> make_builtin_kernel(const std::string& name);

}  // namespace sdk
}  // namespace gpusweep
