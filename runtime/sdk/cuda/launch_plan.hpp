#pragma once

#include "sdk/cuda/kernel.hpp"
#include "sdk/cuda/subject.hpp"

namespace gpusweep {
namespace sdk {

// What the compiler has set aside, in the kernel of a sequence that has the most.
struct compiled_sizes {
  double spill_bytes;  // for each thread
  double static_shared_bytes;
};

// A subject that is a kernel, or a sequence of kernels, with its grid resolved for this device. So
// it has registers and an occupancy, and can be launched inside a wrapper.
class launch_plan : public subject {
 public:
  const launch_plan* plan() const override { return this; }
  void enqueue(const std::vector<void*>& buffers, cudaStream_t stream,
               std::size_t lane) const final {
    launch(buffers, stream, wrapping(), lane);
  }

  // Of a sequence's first kernel.
  virtual const grid& shape() const = 0;
  virtual std::uint64_t blocks_per_launch() const { return shape().blocks.volume(); }

  // Call before launching under any other wrapper than `plain`, while the device is idle. Throws
  // `unsupported`.
  virtual void require(wrapper which) const = 0;

  // As enqueue(), inside a wrapper.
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

// These throw `unsupported` if the grid exceeds a limit.
std::unique_ptr<subject> make_builtin_subject(const cell& cell, std::size_t lanes);
std::unique_ptr<subject> make_own_subject(const cell& cell, std::size_t lanes);

}  // namespace sdk
}  // namespace gpusweep
