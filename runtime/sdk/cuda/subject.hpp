#pragma once

#include <memory>

#include "sdk/cuda/kernel.hpp"
#include "sdk/verification.hpp"

namespace gpusweep {
namespace sdk {

// A cell's kernel with its grid resolved for this device. It may be a sequence of kernels, which a
// launch then runs in turn. The workload sees kernels only through this.
class launch_plan {
 public:
  launch_plan() = default;
  launch_plan(const launch_plan&) = delete;
  launch_plan& operator=(const launch_plan&) = delete;
  virtual ~launch_plan() = default;

  virtual const kernel_descriptor& descriptor() const = 0;

  // Of a sequence's first kernel.
  virtual const grid& shape() const = 0;
  virtual std::uint64_t blocks_per_launch() const { return shape().blocks.volume(); }
  virtual std::size_t kernels_per_launch() const { return 1; }

  // Call before launching under any other wrapper than `plain`, while the device is idle. Throws
  // `unsupported`.
  virtual void require(wrapper which) const = 0;

  // `buffers` are device addresses, in the order of the descriptor's arguments. Launches that may
  // run at once have different lanes, counted from 0.
  virtual void launch(const std::vector<void*>& buffers, cudaStream_t stream, const wrapping& how,
                      std::size_t lane) const = 0;

  // For outputs after `pass.runs` runs, before each of which they were zeroed if `clears`. Call it
  // while the device is idle.
  virtual output_judge judge(const verification_pass& pass, bool clears) const = 0;

  virtual int registers() const = 0;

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

// These throw `unsupported` if the grid exceeds a limit. `lanes` is the number of streams.
std::unique_ptr<launch_plan> make_builtin_plan(const cell& cell, std::size_t lanes);
std::unique_ptr<launch_plan> make_user_plan(const cell& cell, std::size_t lanes);

}  // namespace sdk
}  // namespace gpusweep
