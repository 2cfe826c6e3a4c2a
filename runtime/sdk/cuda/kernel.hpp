#pragma once

#include <memory>
#include <vector>

#include "handoff/handoff.cuh"
#include "sdk/api/cell.hpp"
#include "sdk/cuda/check.hpp"
#include "sdk/jit/device/control.hpp"
#include "sdk/workload/grid.hpp"
#include "sdk/workload/kernel_descriptor.hpp"
#include "sdk/workload/wrapper.hpp"

namespace gpusweep {
namespace sdk {

using gpusweep_device::block_stamp;

// A wrapper, with its arguments.
struct wrapping {
  explicit wrapping(wrapper which = wrapper::plain) : kind(which) {}

  wrapper kind;
  unsigned repeats = 1;                  // fused
  bool clear = false;                    // fused: zero the outputs before each run
  block_stamp* stamps = nullptr;         // stamped
  handoff::port port = handoff::port();  // flagged, resident
  unsigned step = 0;                     // flagged
};

inline dim3 to_dim3(const dimensions& sizes) {
  return {sizes.x, sizes.y, sizes.z};
}

// A built-in kernel with its wrappers.
class kernel {
 public:
  kernel() = default;
  kernel(const kernel&) = delete;
  kernel& operator=(const kernel&) = delete;
  virtual ~kernel() = default;

  // Fixes the grid for the launches that follow, and describes the kernel on that grid.
  virtual kernel_descriptor configure(const cell& cell, const grid& shape) = 0;

  // The function to ask the runtime about.
  virtual const void* entry(wrapper which) const = 0;

  // `buffers` are device addresses, in the order of the descriptor's arguments.
  virtual void launch(const std::vector<void*>& buffers, cudaStream_t stream,
                      const wrapping& how) const = 0;
};

std::unique_ptr<kernel> make_builtin_kernel(const std::string& name);

}  // namespace sdk
}  // namespace gpusweep
