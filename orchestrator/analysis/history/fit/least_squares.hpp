#pragma once

#include <span>
#include <vector>

namespace gpusweep {

std::vector<double> added(std::span<const double> x, std::span<const double> part);
std::vector<double> subtracted(std::span<const double> x, std::span<const double> part);
double dot_product(std::span<const double> a, std::span<const double> b);

// The factors by which the columns add up most closely to `target`. A column that the earlier ones
// nearly make up gets 0.
std::vector<double> least_squares(const std::vector<std::vector<double>>& columns,
                                  std::span<const double> target);

}  // namespace gpusweep
