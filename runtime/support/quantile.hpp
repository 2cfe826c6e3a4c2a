#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

namespace gpusweep {
namespace sdk {

// The one of the values that has that share of them below it, or 0 if there are none.
inline double quantile_of(std::vector<double> values, double share) {
  if (values.empty()) return 0;
  const auto rank = static_cast<std::size_t>(share * static_cast<double>(values.size()));
  const auto at = values.begin() + static_cast<std::ptrdiff_t>(std::min(rank, values.size() - 1));
  std::nth_element(values.begin(), at, values.end());
  return *at;
}

inline double median_of(const std::vector<double>& values) {
  return quantile_of(values, 0.5);
}

}  // namespace sdk
}  // namespace gpusweep
