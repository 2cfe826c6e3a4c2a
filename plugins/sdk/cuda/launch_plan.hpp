#pragma once

#include <memory>

#include "sdk/cuda/kernel.hpp"

namespace gpusweep {
namespace sdk {

// A cell's kernel with its grid resolved for this device.
class launch_plan {
 public:
  // Throws `unsupported` if the grid exceeds a limit.
  explicit launch_plan(const cell& cell);

  const kernel& code() const { return *kernel_; }
  const grid& shape() const { return shape_; }
  const kernel_descriptor& descriptor() const { return descriptor_; }

  // Call before launching under any other wrapper than `plain`. Throws `unsupported`.
  void require(wrapper which) const;

  int registers() const { return registers_; }

  // By the occupancy API, which knows nothing of what else is running.
  int blocks_per_sm() const;

  // The share of an SM's warp slots that this kernel can fill, from 0 to 1.
  double occupancy() const;

 private:
  std::unique_ptr<kernel> kernel_;
  grid shape_;
  kernel_descriptor descriptor_;
  int registers_ = 0;
};

}  // namespace sdk
}  // namespace gpusweep
