#pragma once

#include <functional>
#include <vector>

#include "sdk/cuda/instance.hpp"

namespace gpusweep {
namespace sdk {

// Runs a subject on buffers of its own, to learn about it. Nothing that it does is reported as a
// measurement. Host code runs on the legacy stream, which orders all that it may do.
class rehearsal {
 public:
  // It starts with fresh contents. Throws `unsupported` if there is no room.
  rehearsal(const subject& played, std::size_t lane, std::uint32_t seed,
            memory_mode mode = memory_mode::device);

  const instance& alone() const { return alone_; }

  void refresh() const;

  // And waits for the whole device.
  void run(bool clears_outputs = false) const;

  // The time on fresh contents over that on used ones, if the two clearly differ. Otherwise 1.
  double cost_of_fresh_contents() const;

 private:
  instance alone_;
  std::vector<pattern_tile> inputs_;
};

}  // namespace sdk
}  // namespace gpusweep
