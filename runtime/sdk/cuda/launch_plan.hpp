#pragma once

#include "sdk/cuda/kernel.hpp"

namespace gpusweep {
namespace sdk {

// What the compiler has set aside, in the kernel of a sequence that has the most.
struct compiled_sizes {
  double spill_bytes;  // for each thread
  double static_shared_bytes;
};

// What a subject offers if it is a kernel, or a sequence of kernels, with its grid resolved for
// this device: registers, an occupancy, and launches inside a wrapper.
class launch_plan {
 public:
  launch_plan() = default;
  launch_plan(const launch_plan&) = delete;
  launch_plan& operator=(const launch_plan&) = delete;
  virtual ~launch_plan() = default;

  // Of a sequence's first kernel.
  virtual const grid& shape() const = 0;
  virtual std::uint64_t blocks_per_launch() const { return shape().blocks.volume(); }

  // Call before launching under any other wrapper than `plain`, while the device is idle. Throws
  // `unsupported`.
  virtual void require(wrapper which) const = 0;

  // As the subject's enqueue(), inside a wrapper.
  virtual void launch(const std::vector<void*>& buffers, cudaStream_t stream, const wrapping& how,
                      std::size_t lane) const = 0;

  virtual int registers() const = 0;
  virtual compiled_sizes sizes() const = 0;

  // By the occupancy API, which knows nothing of what else is running.
  virtual int blocks_per_sm() const = 0;

  // The share of an SM's warp slots that this kernel can fill, from 0 to 1.
  virtual double occupancy() const { return occupancy_of(blocks_per_sm(), shape().threads); }

 protected:
  static double occupancy_of(int blocks_per_sm, const dimensions& threads);

  // These throw `unsupported`.
  static void require_threads(const dimensions& threads, int most);
  static void require_concurrent(std::size_t kernels);
};

}  // namespace sdk
}  // namespace gpusweep
