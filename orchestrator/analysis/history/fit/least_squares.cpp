#include "analysis/history/fit/least_squares.hpp"

#include <algorithm>
#include <functional>
#include <numeric>

namespace gpusweep {

std::vector<double> added(std::span<const double> x, std::span<const double> part) {
  std::vector<double> sum(x.size());
  std::ranges::transform(x, part, sum.begin(), std::plus());
  return sum;
}

std::vector<double> subtracted(std::span<const double> x, std::span<const double> part) {
  std::vector<double> rest(x.size());
  std::ranges::transform(x, part, rest.begin(), std::minus());
  return rest;
}

double dot_product(std::span<const double> a, std::span<const double> b) {
  return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0);
}

std::vector<double> least_squares(const std::vector<std::vector<double>>& columns,
                                  std::span<const double> target) {
  // The upper half of the normal equations, with the right side as the last column.
  const std::size_t count = columns.size();
  std::vector<std::vector<double>> rows(count, std::vector<double>(count + 1));
  std::vector<double> smallest_pivot(count);
  for (std::size_t i = 0; i < count; ++i) {
    for (std::size_t k = i; k < count; ++k) rows[i][k] = dot_product(columns[i], columns[k]);
    rows[i][count] = dot_product(columns[i], target);
    smallest_pivot[i] = 1e-4 * rows[i][i] + 1e-9;
  }
  for (std::size_t i = 0; i < count; ++i) {
    if (rows[i][i] <= smallest_pivot[i]) continue;
    for (std::size_t below = i + 1; below < count; ++below) {
      const double factor = rows[i][below] / rows[i][i];
      for (std::size_t k = below; k <= count; ++k) rows[below][k] -= factor * rows[i][k];
    }
  }
  std::vector<double> factors(count);
  for (std::size_t i = count; i-- > 0;) {
    if (rows[i][i] <= smallest_pivot[i]) continue;
    double left = rows[i][count];
    for (std::size_t k = i + 1; k < count; ++k) left -= rows[i][k] * factors[k];
    factors[i] = left / rows[i][i];
  }
  return factors;
}

}  // namespace gpusweep
