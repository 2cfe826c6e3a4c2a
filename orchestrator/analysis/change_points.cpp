#include "analysis/change_points.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "analysis/partition.hpp"
#include "analysis/patterns.hpp"
#include "analysis/statistics.hpp"

namespace gpusweep {
namespace {

constexpr double largest_p = 1e-4;

using values_view = std::span<const double>;

// A series as logarithms; or, where there are none, as shares of the typical size, which behave
// alike. Its spikes are removed.
struct relative_series {
  explicit relative_series(values_view values) : in_logs(all_positive(values)) {
    for (const double value : values) size += std::abs(value) / static_cast<double>(values.size());
    x = in_logs ? logarithms(values)
                : transformed(values, [&](double value) { return value / size; });
    const double deviation = remove_spikes(x);
    penalty = 4 * deviation * deviation * std::log(static_cast<double>(x.size()));
  }

  [[nodiscard]] double value_at(double relative) const {
    return in_logs ? std::exp(relative) : relative * size;
  }

  bool in_logs;
  double size = std::numeric_limits<double>::min();
  std::vector<double> x;
  double penalty = 0;  // for each step or other detail that a model claims
};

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

std::vector<change_point> steps_in(values_view values, values_view x,
                                   std::vector<std::size_t> edges, double least) {
  drop_weak_edges(x, edges, least);

  std::vector<change_point> changes;
  for (std::size_t i = 1; i + 1 < edges.size(); ++i) {
    const bool gradual = is_gradual(slice(x, edges[i - 1], edges[i + 1]), edges[i] - edges[i - 1]);
    changes.push_back({edges[i], median_of(slice(values, edges[i - 1], edges[i])),
                       median_of(slice(values, edges[i], edges[i + 1])),
                       gradual ? change_kind::drift : change_kind::step});
  }
  const std::size_t last = edges[edges.size() - 2];
  if (auto drift = drift_since_start(values.subspan(last), x.subspan(last), least)) {
    drift->index += last;
    changes.push_back(*drift);
  }
  return changes;
}

// A trend over only a part of the series is one finding too.
std::vector<change_point> join_drifts(const std::vector<change_point>& changes) {
  std::vector<change_point> joined;
  for (const change_point& each : changes) {
    if (!joined.empty() && each.kind == change_kind::drift &&
        joined.back().kind == change_kind::drift &&
        (each.after > each.before) == (joined.back().after > joined.back().before)) {
      joined.back().after = each.after;
    } else {
      joined.push_back(each);
    }
  }
  return joined;
}

struct findings {
  std::optional<change_point> of_pattern;
  std::vector<change_point> steps;
};

findings changes_within(values_view values, double least, trends wanted) {
  if (values.size() < 2 * shortest_segment) return {};
  const relative_series series(values);
  const partition plain = best_partition(series.x, series.penalty, shortest_segment);
  findings found{{}, steps_in(values, series.x, plain.edges, least)};
  if (found.steps.empty()) return found;

  std::optional<pattern> best = fit_cycle(series.x, series.penalty);
  if (wanted == trends::as_one) {
    pattern trend = fit_trend(series.x, series.penalty);
    if (!best || trend.cost < best->cost) best = std::move(trend);
  }
  if (best && best->cost < plain.cost) {
    const std::vector<double> rest = subtracted(series.x, best->shape);
    found.steps =
        steps_in(transformed(rest, [&](double each) { return series.value_at(each); }), rest,
                 best_partition(rest, series.penalty, shortest_segment).edges, least);
    const bool is_cycle = best->period > 0;
    const double from = is_cycle ? std::ranges::min(best->shape) : best->shape.front();
    const double to = is_cycle ? std::ranges::max(best->shape) : best->shape.back();
    if (std::abs(to - from) >= least) {
      found.of_pattern = {0, series.value_at(mean(rest) + from), series.value_at(mean(rest) + to),
                          is_cycle ? change_kind::cycle : change_kind::trend, best->period};
    }
  }
  if (wanted == trends::as_one) found.steps = join_drifts(found.steps);
  return found;
}

}  // namespace

std::vector<change_point> find_changes(values_view values, double margin,
                                       std::span<const std::size_t> boundaries, trends wanted) {
  std::vector<change_point> changes;
  std::size_t begin = 0;
  std::size_t level_start = 0;
  for (std::size_t i = 0; i <= boundaries.size(); ++i) {
    const std::size_t end = i < boundaries.size() ? boundaries[i] : values.size();
    auto [of_pattern, inside] =
        changes_within(slice(values, begin, end), std::log1p(margin), wanted);
    if (begin > 0) {
      const double before = median_of(slice(values, level_start, begin));
      const double after =
          median_of(slice(values, begin, inside.empty() ? end : begin + inside.front().index));
      if (differ_by(before, after, margin))
        changes.push_back({begin, before, after, change_kind::boundary});
    }
    if (of_pattern) inside.insert(inside.begin(), *of_pattern);
    level_start = begin;
    for (change_point change : inside) {
      level_start = change.index += begin;
      changes.push_back(change);
    }
    begin = end;
  }
  return changes;
}

std::vector<double> in_phase_with_last(values_view values, double margin) {
  if (values.size() < 4 * shortest_segment || !all_positive(values)) return {};
  const relative_series series(values);
  // The last value has no say, or the period would bend to excuse it.
  const values_view earlier = values_view(series.x).first(values.size() - 1);
  auto cycle = fit_cycle(earlier, series.penalty);
  if (!cycle ||
      std::ranges::max(cycle->shape) - std::ranges::min(cycle->shape) < std::log1p(margin) ||
      cycle->cost >= best_partition(earlier, series.penalty, shortest_segment).cost)
    return {};
  cycle->shape.push_back(cycle->next);
  return transformed(subtracted(logarithms(values), cycle->shape),
                     [&](double rest) { return std::exp(rest + cycle->next); });
}

}  // namespace gpusweep
