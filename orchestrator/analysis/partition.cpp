#include "analysis/partition.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/statistics.hpp"

namespace gpusweep {

partition best_partition(std::span<const double> x, double penalty, std::size_t shortest) {
  const std::size_t n = x.size();
  std::vector<double> sums(n + 1);
  std::vector<double> reciprocals(n + 1);
  for (std::size_t i = 0; i < n; ++i) {
    sums[i + 1] = sums[i] + (x[i] - x[0]);
    reciprocals[i + 1] = 1 / static_cast<double>(i + 1);
  }
  // The sum of squares is the same for every partition, so costs leave it out.
  std::vector<double> cost(n + 1, HUGE_VAL);
  std::vector<std::size_t> last_start(n + 1);
  cost[0] = 0;
  for (std::size_t end = shortest; end <= n; ++end) {
    double best = HUGE_VAL;
    for (std::size_t start = 0; start + shortest <= end; ++start) {
      const double sum = sums[end] - sums[start];
      const double candidate = cost[start] - sum * sum * reciprocals[end - start];
      if (candidate < best) {
        best = candidate;
        last_start[end] = start;
      }
    }
    cost[end] = best + penalty;
  }

  partition found{{n}, {}, 0};
  while (found.edges.back() > 0) found.edges.push_back(last_start[found.edges.back()]);
  std::ranges::reverse(found.edges);
  for (std::size_t i = 1; i < found.edges.size(); ++i) {
    const auto segment = x.subspan(found.edges[i - 1], found.edges[i] - found.edges[i - 1]);
    found.levels.resize(found.edges[i], mean(segment));
    found.cost +=
        variance(segment) * static_cast<double>(segment.size() - 1) + (i > 1 ? penalty : 0);
  }
  return found;
}

}  // namespace gpusweep
