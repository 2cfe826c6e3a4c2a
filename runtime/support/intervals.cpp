#include "support/intervals.hpp"

#include <algorithm>
#include <utility>

namespace gpusweep {
namespace sdk {

unsigned peak_overlap(const std::vector<interval>& all) {
  std::vector<std::pair<double, int>> edges;
  for (const interval& each : all) {
    edges.emplace_back(each.start, 1);
    edges.emplace_back(each.end, -1);
  }
  std::sort(edges.begin(), edges.end());
  int open = 0;
  int peak = all.empty() ? 0 : 1;  // even if all are shorter than the timer's step
  for (const auto& edge : edges) {
    open += edge.second;
    peak = std::max(peak, open);
  }
  return static_cast<unsigned>(peak);
}

double covered(std::vector<interval> all) {
  std::sort(all.begin(), all.end(),
            [](const interval& a, const interval& b) { return a.start < b.start; });
  double total = 0;
  double reached = all.empty() ? 0 : all.front().start;
  for (const interval& each : all) {
    total += std::max(0.0, each.end - std::max(each.start, reached));
    reached = std::max(reached, each.end);
  }
  return total;
}

double covered_by_both(const std::vector<interval>& some, const std::vector<interval>& others) {
  std::vector<interval> either = some;
  either.insert(either.end(), others.begin(), others.end());
  const double both = covered(some) + covered(others) - covered(either);
  return both > 1e-9 * covered(either) ? both : 0;
}

interval hull(const std::vector<interval>& all) {
  interval whole = all.at(0);
  for (const interval& each : all)
    whole = {std::min(whole.start, each.start), std::max(whole.end, each.end)};
  return whole;
}

}  // namespace sdk
}  // namespace gpusweep
