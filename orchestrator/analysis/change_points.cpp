#include "analysis/change_points.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "analysis/statistics.hpp"

namespace gpusweep {
namespace {

constexpr double largest_p = 1e-4;

using values_view = std::span<const double>;

// Logarithms; or, where there are none, shares of the typical size, which behave alike.
std::vector<double> on_relative_scale(values_view values) {
  if (all_positive(values)) return logarithms(values);
  double size = std::numeric_limits<double>::min();
  for (const double value : values) size += std::abs(value) / static_cast<double>(values.size());
  return transformed(values, [&](double value) { return value / size; });
}

// Optimal partitioning by least squares. Gives the segments' edges, with 0 and the end.
std::vector<std::size_t> partition(values_view x, double penalty) {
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
  for (std::size_t end = shortest_segment; end <= n; ++end) {
    double best = HUGE_VAL;
    for (std::size_t start = 0; start + shortest_segment <= end; ++start) {
      const double sum = sums[end] - sums[start];
      const double candidate = cost[start] - sum * sum * reciprocals[end - start];
      if (candidate < best) {
        best = candidate;
        last_start[end] = start;
      }
    }
    cost[end] = best + penalty;
  }
  std::vector<std::size_t> edges{n};
  while (edges.back() > 0) edges.push_back(last_start[edges.back()]);
  std::ranges::reverse(edges);
  return edges;
}

struct shift {
  double size;
  bool holds;
};

shift shift_between(values_view before, values_view after, double least) {
  const double size = std::abs(mean(after) - mean(before));
  return {size,
          size >= least - 1e-12 &&
              two_sided_p(size, variance_of_mean(before) + variance_of_mean(after)) < largest_p};
}

values_view slice(values_view x, std::size_t from, std::size_t to) {
  return x.subspan(from, to - from);
}

// Removes the weakest failing edge until all hold, since each removal changes its neighbours.
void drop_weak_edges(values_view x, std::vector<std::size_t>& edges, double least) {
  for (;;) {
    std::size_t weakest = 0;
    double smallest = HUGE_VAL;
    for (std::size_t i = 1; i + 1 < edges.size(); ++i) {
      const shift found =
          shift_between(slice(x, edges[i - 1], edges[i]), slice(x, edges[i], edges[i + 1]), least);
      if (!found.holds && found.size < smallest) {
        smallest = found.size;
        weakest = i;
      }
    }
    if (weakest == 0) return;
    edges.erase(edges.begin() + static_cast<std::ptrdiff_t>(weakest));
  }
}

// Whether a straight line leaves less unexplained than a step at `edge` does.
bool is_gradual(values_view x, std::size_t edge) {
  const auto n = static_cast<double>(x.size());
  const auto left = static_cast<double>(edge);
  double moment = 0;
  for (std::size_t i = 0; i < x.size(); ++i)
    moment += (static_cast<double>(i) - (n - 1) / 2) * x[i];
  const double step = mean(x.subspan(edge)) - mean(x.first(edge));
  return moment * moment * 12 / (n * (n * n - 1)) > step * step * left * (n - left) / n;
}

double median_of(values_view values) {
  return median({values.begin(), values.end()});
}

// A segment's halves can be within the margin of each other while its ends are not.
std::optional<change_point> drift_since_start(values_view values, values_view x, double least) {
  const std::size_t window = std::min<std::size_t>(x.size() / 4, 30);
  if (window < shortest_segment || !shift_between(x.first(window), x.last(window), least).holds)
    return std::nullopt;
  std::size_t start = x.size() - window;
  const double level = mean(x.first(window));
  while (start > window && std::abs(mean(x.subspan(start - 1, window)) - level) >= least) --start;
  return change_point{start + window / 2, median_of(values.first(window)),
                      median_of(values.last(window)), change_kind::drift};
}

std::vector<change_point> changes_within(values_view values, double least) {
  if (values.size() < 2 * shortest_segment) return {};
  std::vector<double> x = on_relative_scale(values);
  const double deviation = remove_spikes(x);
  std::vector<std::size_t> edges =
      partition(x, 4 * deviation * deviation * std::log(static_cast<double>(x.size())));
  drop_weak_edges(x, edges, least);

  std::vector<change_point> changes;
  for (std::size_t i = 1; i + 1 < edges.size(); ++i) {
    const bool gradual = is_gradual(slice(x, edges[i - 1], edges[i + 1]), edges[i] - edges[i - 1]);
    changes.push_back({edges[i], median_of(slice(values, edges[i - 1], edges[i])),
                       median_of(slice(values, edges[i], edges[i + 1])),
                       gradual ? change_kind::drift : change_kind::step});
  }
  const std::size_t last = edges[edges.size() - 2];
  if (auto drift = drift_since_start(values.subspan(last), values_view(x).subspan(last), least)) {
    drift->index += last;
    changes.push_back(*drift);
  }
  return changes;
}

}  // namespace

std::vector<change_point> find_changes(values_view values, double margin,
                                       std::span<const std::size_t> boundaries) {
  std::vector<change_point> changes;
  std::size_t begin = 0;
  std::size_t level_start = 0;
  for (std::size_t i = 0; i <= boundaries.size(); ++i) {
    const std::size_t end = i < boundaries.size() ? boundaries[i] : values.size();
    const std::vector<change_point> inside =
        changes_within(slice(values, begin, end), std::log1p(margin));
    if (begin > 0) {
      const double before = median_of(slice(values, level_start, begin));
      const double after =
          median_of(slice(values, begin, inside.empty() ? end : begin + inside.front().index));
      if (differ_by(before, after, margin)) {
        changes.push_back({begin, before, after, change_kind::boundary});
      }
    }
    level_start = begin;
    for (change_point change : inside) {
      level_start = change.index += begin;
      changes.push_back(change);
    }
    begin = end;
  }
  return changes;
}

}  // namespace gpusweep
