#pragma once

#include <span>
#include <vector>

namespace gpusweep {

// The edges, with 0 and the end, of the string of level segments that costs least: the squares
// that are left, and a penalty for each inner edge. Segments have `shortest` values or more.
// With a `correlation` between neighbours, the squares are of what a value's predecessor in its
// segment doesn't predict.
std::vector<std::size_t> best_partition(std::span<const double> x, double penalty,
                                        std::size_t shortest, double correlation = 0);

// For each value, its segment's mean.
std::vector<double> segment_means(std::span<const double> x, std::span<const std::size_t> edges);

}  // namespace gpusweep
