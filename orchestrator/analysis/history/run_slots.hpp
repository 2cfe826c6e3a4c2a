#pragma once

#include <span>
#include <vector>

namespace gpusweep {

// For each run, the number of usual intervals since the first. A cycle goes on through a night that
// has no run, so it can be followed only by these numbers. They ascend from 0, and may repeat.
using run_slots = std::span<const std::size_t>;

// Runs that keep to no schedule are simply counted, and so are runs without `seconds`.
std::vector<std::size_t> slots_of(std::span<const double> seconds, std::size_t runs);

inline double length_of(run_slots slots) {
  return static_cast<double>(slots.back() + 1);
}

}  // namespace gpusweep
