#pragma once

#include <optional>
#include <span>
#include <vector>

namespace gpusweep {

// A cycle or a steady trend, which a search for steps alone would cut into many.
struct pattern {
  double period = 0;          // in values; 0 for a trend
  std::vector<double> shape;  // what it adds to each value; its mean is about 0
  double next = 0;            // what a cycle would add to one more value
  double cost = 0;            // as a partition's, with the steps that remain beside it
};

// The best of each kind. Whether it is there shows by its cost, against that of steps alone. A
// cycle must occur three times.
std::optional<pattern> fit_cycle(std::span<const double> x, double penalty);
pattern fit_trend(std::span<const double> x, double penalty);

std::vector<double> subtracted(std::span<const double> x, std::span<const double> part);

}  // namespace gpusweep
