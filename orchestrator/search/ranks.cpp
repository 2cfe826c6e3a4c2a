#include "search/ranks.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/statistics.hpp"

namespace gpusweep::search {

standardised::standardised(const std::vector<double>& raw)
    : spread(std::max(std::sqrt(variance(raw)), 1e-9)) {
  const double centre = mean(raw);
  values =
      transformed(raw, [&](double each) { return static_cast<float>((each - centre) / spread); });
}

std::vector<float> scaled_ranks(const std::vector<merit>& merits, double stretch) {
  if (merits.empty()) return {};
  std::vector<merit> sorted = merits;
  std::ranges::sort(sorted, std::less());
  // The logarithm spreads the best ones out, since a search is about those.
  const std::vector<double> ranks = transformed(merits, [&](const merit& each) {
    const auto [first, end] = std::ranges::equal_range(sorted, each, std::less());
    const auto middle = static_cast<double>((first - sorted.begin()) + (end - sorted.begin())) / 2;
    return std::log(middle / static_cast<double>(sorted.size()) + stretch);
  });
  return standardised(ranks).values;
}

}  // namespace gpusweep::search
