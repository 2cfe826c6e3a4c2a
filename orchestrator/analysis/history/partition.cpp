#include "analysis/history/partition.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/statistics.hpp"

namespace gpusweep {
namespace {

constexpr std::size_t most_starts = 40;

// A cost as a function of the last segment's level m: constant - 2 sum m + weight m².
struct level_cost {
  double constant = 0;
  double sum = 0;
  double weight = 0;
};

struct level_range {
  double low = HUGE_VAL;
  double high = -HUGE_VAL;
};

// A place where the last segment may start.
struct segment_start {
  std::size_t index = 0;
  level_cost offset;                             // from the running totals, which all starts share
  level_range beats_later{-HUGE_VAL, HUGE_VAL};  // the levels at which no later start is better
  level_range beaten{};                          // some at which an earlier one is
};

level_range where_better(const segment_start& earlier, const segment_start& later) {
  const double weight = earlier.offset.weight - later.offset.weight;
  const double sum = earlier.offset.sum - later.offset.sum;
  const double room = sum * sum - weight * (earlier.offset.constant - later.offset.constant);
  if (room < 0) return {};
  const double reach = std::sqrt(room);
  const double share = 1 / weight;
  return {(sum - reach) * share, (sum + reach) * share};
}

// Further values add the same to every start's cost, so a start that is best at no level never will
// be. Dropping those keeps the search exact, and leaves about ln n of them.
void add_start(std::vector<segment_start>& starts, segment_start newest) {
  std::size_t kept = 0;
  for (segment_start& each : starts) {
    const auto [low, high] = where_better(each, newest);
    level_range& beaten = newest.beaten;
    if (beaten.low > beaten.high || (low <= beaten.high && high >= beaten.low))
      beaten = {std::min(beaten.low, low), std::max(beaten.high, high)};
    level_range& left = each.beats_later;
    left = {std::max(left.low, low), std::min(left.high, high)};
    if (left.low < left.high && (left.low < each.beaten.low || left.high > each.beaten.high))
      starts[kept++] = each;
  }
  starts.resize(kept);
  // A smooth rise leaves many more, each the best over a tiny range. The least of them gives way.
  if (kept >= most_starts) {
    starts.erase(
        std::min_element(starts.begin(), starts.end() - 1, [](const auto& a, const auto& b) {
          return a.beats_later.high - a.beats_later.low < b.beats_later.high - b.beats_later.low;
        }));
  }
  starts.push_back(newest);
}

}  // namespace

std::vector<std::size_t> best_partition(std::span<const double> x, double penalty,
                                        std::size_t shortest, double correlation) {
  const std::size_t n = x.size();
  const double centre = mean(x);
  const double of_level = 1 - correlation;
  const double of_first = 1 - correlation * correlation;
  std::vector<level_cost> totals(n + 1);
  for (std::size_t i = 0; i < n; ++i) {
    const double fresh = x[i] - centre - (i > 0 ? correlation * (x[i - 1] - centre) : 0);
    totals[i + 1] = {totals[i].constant + fresh * fresh, totals[i].sum + of_level * fresh,
                     totals[i].weight + of_level * of_level};
  }

  std::vector<double> cost(n + 1);
  std::vector<std::size_t> last_start(n + 1);
  std::vector<segment_start> starts;
  for (std::size_t end = shortest; end <= n; ++end) {
    if (const std::size_t at = end - shortest; at == 0 || at >= shortest) {
      const double first = x[at] - centre;
      const level_cost& before = totals[at + 1];
      add_start(starts, {at,
                         {cost[at] + of_first * first * first - before.constant,
                          of_first * first - before.sum, of_first - before.weight}});
    }
    double best = HUGE_VAL;
    for (const segment_start& each : starts) {
      const double sum = each.offset.sum + totals[end].sum;
      const double candidate =
          each.offset.constant - sum * sum / (each.offset.weight + totals[end].weight);
      if (candidate < best) {
        best = candidate;
        last_start[end] = each.index;
      }
    }
    cost[end] = best + totals[end].constant + penalty;
  }

  std::vector<std::size_t> edges{n};
  while (edges.back() > 0) edges.push_back(last_start[edges.back()]);
  std::ranges::reverse(edges);
  return edges;
}

std::vector<double> segment_means(std::span<const double> x, std::span<const std::size_t> edges) {
  std::vector<double> levels;
  levels.reserve(x.size());
  for (std::size_t i = 1; i < edges.size(); ++i)
    levels.resize(edges[i], mean(x.subspan(edges[i - 1], edges[i] - edges[i - 1])));
  return levels;
}

}  // namespace gpusweep
