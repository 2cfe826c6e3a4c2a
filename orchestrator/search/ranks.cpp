#include "search/ranks.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/statistics.hpp"

namespace gpusweep::search {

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
  const double centre = mean(ranks);
  const double spread = std::max(std::sqrt(variance(ranks)), 1e-9);
  return transformed(ranks,
                     [&](double each) { return static_cast<float>((each - centre) / spread); });
}

}  // namespace gpusweep::search
