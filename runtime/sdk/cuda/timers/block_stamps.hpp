#pragma once

#include <vector>

#include "sdk/cuda/instance.hpp"
#include "sdk/cupti/timeline.hpp"
#include "support/intervals.hpp"

namespace gpusweep {
namespace sdk {

// When and where each block of some launches ran, by the device's own timer. The stamps cost time,
// so they are taken in a pass of their own.
class block_stamps {
 public:
  // How many launches of this plan can be stamped in a modest amount of memory. It may be 0.
  static std::size_t most_launches(const launch_plan& plan);

  // Whether that many fit, and the subject can be wrapped. Call it first, while the device is idle.
  static bool can_stamp(const subject& measured, std::size_t launches);

  block_stamps(const launch_plan& plan, std::size_t launches);

  void launch(const instance& on, std::size_t number) const;

  // Once the launches have ended. Times are in ticks.
  std::vector<interval> kernels() const;
  unsigned peak_blocks_per_sm(std::size_t number) const;  // of a sequence's first kernel

  // Likewise, but in nanoseconds.
  std::vector<block_span> blocks() const;

 private:
  std::vector<block_stamp> read() const;

  std::size_t blocks_;
  std::size_t first_blocks_;
  std::size_t launches_;
  allocation stamps_;
};

}  // namespace sdk
}  // namespace gpusweep
