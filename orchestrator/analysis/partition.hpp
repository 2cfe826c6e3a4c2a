#pragma once

#include <span>
#include <vector>

namespace gpusweep {

// A series as a string of level segments.
struct partition {
  std::vector<std::size_t> edges;  // with 0 and the end
  std::vector<double> levels;      // for each value, its segment's mean
  double cost = 0;                 // the squares that are left, and a penalty for each inner edge
};

// The one of least cost, among those whose segments have `shortest` values or more.
partition best_partition(std::span<const double> x, double penalty, std::size_t shortest);

}  // namespace gpusweep
