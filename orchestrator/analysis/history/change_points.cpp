#include "analysis/history/change_points.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "analysis/history/fit/least_squares.hpp"
#include "analysis/history/fit/model_search.hpp"
#include "analysis/history/fit/relative_series.hpp"
#include "analysis/history/partition.hpp"
#include "analysis/history/patterns.hpp"
#include "analysis/statistics.hpp"

namespace gpusweep {
namespace {

constexpr double largest_p = 1e-4;

using values_view = std::span<const double>;

// What a shift between two stretches of a series must pass.
struct shift_test {
  double least = 0;
  double correlation = 0;  // of neighbouring values, which makes a mean less certain
};

struct shift {
  double size;
  bool holds;
};

shift shift_between(values_view before, values_view after, shift_test test) {
  const double size = std::abs(mean(after) - mean(before));
  variance_part noise = variance_of_mean(before) + variance_of_mean(after);
  noise.variance *= (1 + test.correlation) / (1 - test.correlation);
  return {size, size >= test.least - 1e-12 && two_sided_p(size, noise) < largest_p};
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
      const shift found = shift_between(slice(x, edges[i - 1], edges[i]),
                                        slice(x, edges[i], edges[i + 1]), {least});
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
std::optional<change_point> drift_since_start(values_view values, values_view x, shift_test test) {
  const std::size_t window = std::min<std::size_t>(x.size() / 4, 30);
  if (window < shortest_segment || !shift_between(x.first(window), x.last(window), test).holds)
    return std::nullopt;
  std::size_t start = x.size() - window;
  const double level = mean(x.first(window));
  while (start > window && std::abs(mean(x.subspan(start - 1, window)) - level) >= test.least)
    --start;
  return change_point{start + window / 2, median_of(values.first(window)),
                      median_of(values.last(window)), change_kind::drift};
}

std::vector<change_point> steps_in(values_view values, values_view x,
                                   std::vector<std::size_t> edges, shift_test test) {
  drop_weak_edges(x, edges, test.least);

  std::vector<change_point> changes;
  for (std::size_t i = 1; i + 1 < edges.size(); ++i) {
    const bool gradual = is_gradual(slice(x, edges[i - 1], edges[i + 1]), edges[i] - edges[i - 1]);
    changes.push_back({edges[i], median_of(slice(values, edges[i - 1], edges[i])),
                       median_of(slice(values, edges[i], edges[i + 1])),
                       gradual ? change_kind::drift : change_kind::step});
  }
  const std::size_t last = edges[edges.size() - 2];
  if (auto drift = drift_since_start(values.subspan(last), x.subspan(last), test)) {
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
  std::vector<change_point> of_patterns;  // cycles and a trend, which belong to the whole series
  std::vector<change_point> steps;        // and drifts
};

std::vector<change_point> cycles_in(const relative_series& series, const series_model& model,
                                    run_slots slots, double least) {
  std::vector<change_point> found;
  const double level = mean(series.x());
  for (const cycle& each : cycles_of(model, slots)) {
    const auto [low, high] = std::ranges::minmax(each.shape);
    if (high - low < least) continue;
    found.push_back({0, series.value_at(level + low), series.value_at(level + high),
                     change_kind::cycle, each.period});
  }
  return found;
}

// What the ramps add to each value. A trend adds nothing in the middle of the series.
std::vector<double> sum_of_ramps(const series_model& model, bool with_trend) {
  std::vector<double> sum(model.rest.size());
  for (const ramp& each : model.ramps) {
    for (std::size_t i = 0; i < sum.size(); ++i)
      sum[i] += each.is_trend && !with_trend ? each.size / 2 + each.bend * 2 / 3 : each.at(i);
  }
  return sum;
}

// Least squares place a step poorly where the noise changes with it. Each side's own spread then
// says better which values belong to it.
std::vector<std::size_t> placed_by_spread(values_view x, std::vector<std::size_t> edges) {
  constexpr std::size_t reach = 2 * shortest_segment;
  for (std::size_t i = 1; i + 1 < edges.size(); ++i) {
    const values_view before = slice(x, edges[i - 1], edges[i]);
    const values_view after = slice(x, edges[i], edges[i + 1]);
    if (std::min(before.size(), after.size()) < 3 * reach) continue;
    const auto [calmer, noisier] = std::ranges::minmax({variance(before), variance(after)});
    if (calmer == 0 || noisier < 2 * calmer) continue;
    const auto misfit = [](double value, values_view side) {
      return std::pow(value - mean(side), 2) / variance(side) + std::log(variance(side));
    };
    double cost = 0;
    double least = HUGE_VAL;
    const std::size_t around = edges[i];
    for (std::size_t edge = around - reach; edge <= around + reach; ++edge) {
      if (cost < least) {
        least = cost;
        edges[i] = edge;
      }
      cost += misfit(x[edge], before) - misfit(x[edge], after);
    }
  }
  return edges;
}

// A margin is a ratio, so the levels are judged as logarithms wherever they have them.
std::vector<change_point> steps_beside(const relative_series& series, values_view rest,
                                       const std::vector<std::size_t>& edges, shift_test test) {
  const std::vector<double> values = series.values_at(rest);
  if (series.in_logs() || !all_positive(values)) return steps_in(values, rest, edges, test);
  return steps_in(values, logarithms(values), edges, test);
}

// Empty if it is under the margin, or if it is an arc that mostly comes back to where it began.
std::optional<change_point> change_of(const ramp& moved, double from, const relative_series& series,
                                      double least) {
  const change_point change{moved.is_trend ? 0 : static_cast<std::size_t>(moved.from) + 1,
                            series.value_at(from), series.value_at(from + moved.size),
                            moved.is_trend ? change_kind::trend : change_kind::drift};
  const double size = std::abs(change.ratio() ? std::log(*change.ratio()) : moved.size);
  if (size < least || 2 * std::abs(moved.size) < std::abs(moved.bend)) return std::nullopt;
  return change;
}

findings findings_of(const relative_series& series, const series_model& model, run_slots slots,
                     double least) {
  findings found{
      cycles_in(series, model, slots, least),
      join_drifts(steps_beside(series, model.rest, placed_by_spread(model.rest, model.edges),
                               {least, model.correlation}))};
  // The steps were measured without the ramps, and are now put at the level that those had reached.
  const std::vector<double> moved = sum_of_ramps(model, false);
  for (change_point& each : found.steps) {
    each.before = series.moved(each.before, moved[each.index]);
    each.after = series.moved(each.after, moved[each.index]);
  }
  const std::vector<double> levels = segment_means(model.rest, model.edges);
  for (const ramp& each : model.ramps) {
    const auto start = static_cast<std::size_t>(each.from);
    if (const auto change =
            change_of(each, levels[start] + (each.is_trend ? 0 : moved[start]), series, least))
      (each.is_trend ? found.of_patterns : found.steps).push_back(*change);
  }
  std::ranges::sort(found.steps, {},
                    [](const change_point& each) { return std::pair(each.index, each.kind); });
  return found;
}

// The series may change as the model is found: in which values are spikes, and in its scale.
series_model model_of(relative_series& series, const std::vector<std::size_t>& edges,
                      run_slots slots, double least) {
  series.limit_rare_bursts();
  series_model model = best_model(series.observed(slots, least), series_model(edges));
  if (model.has_cycle() && series.find_spikes_beside(sum_of_cycles(model, slots)))
    model = best_model(series.observed(slots, least), std::move(model));
  if (!model.has_cycle() || !model.has_changes() || !series.in_logs()) return model;

  // Cycles that add to the figure, and don't multiply it, change their size in its logarithm.
  relative_series shares = series.as_shares();
  series_model other = fitted(model, shares.observed(slots, least), model.cost);
  if (other.cost > model.cost + 20) return model;
  other = best_model(shares.observed(slots, least), std::move(other));
  if (!other.has_cycle() || other.cost >= model.cost) return model;
  series = std::move(shares);
  return other;
}

findings changes_within(values_view values, values_view seconds, double least, trends wanted) {
  if (values.size() < 2 * shortest_segment) return {};
  relative_series series(values);
  const std::vector<std::size_t> edges = series.plain_edges();
  const std::vector<std::size_t> slots = slots_of(seconds, values.size());
  const std::vector<change_point> plain = steps_in(values, series.x(), edges, {least});
  // A cycle makes the noise seem larger, so it may hide a step.
  if (plain.empty() && !may_have_cycle(series.observed(slots, least), edges, least)) return {};

  const series_model model = model_of(series, edges, slots, least);
  if (!model.has_cycle()) {
    if (wanted == trends::piece_by_piece) return {{}, plain};
    if (model.ramps.empty() && model.correlation == 0) return {{}, join_drifts(plain)};
  }
  if (wanted == trends::as_one) return findings_of(series, model, slots, least);

  const std::vector<double> rest = added(model.rest, sum_of_ramps(model, true));
  const double penalty = 4 * model.variance * std::log(static_cast<double>(rest.size()));
  const std::vector<std::size_t> pieces =
      model.ramps.empty() ? model.edges
                          : best_partition(rest, penalty, shortest_segment, model.correlation);
  return {cycles_in(series, model, slots, least),
          steps_beside(series, rest, pieces, {least, model.correlation})};
}

}  // namespace

std::vector<change_point> find_changes(values_view values, double margin,
                                       std::span<const std::size_t> boundaries, trends wanted,
                                       values_view seconds) {
  std::vector<change_point> changes;
  std::size_t begin = 0;
  std::size_t level_start = 0;
  for (std::size_t i = 0; i <= boundaries.size(); ++i) {
    const std::size_t end = i < boundaries.size() ? boundaries[i] : values.size();
    auto [of_patterns, inside] = changes_within(
        slice(values, begin, end), seconds.empty() ? seconds : slice(seconds, begin, end),
        std::log1p(margin), wanted);
    if (begin > 0) {
      const double before = median_of(slice(values, level_start, begin));
      const double after =
          median_of(slice(values, begin, inside.empty() ? end : begin + inside.front().index));
      if (differ_by(before, after, margin))
        changes.push_back({begin, before, after, change_kind::boundary});
    }
    inside.insert(inside.begin(), of_patterns.begin(), of_patterns.end());
    level_start = begin;
    for (change_point change : inside) {
      level_start = change.index += begin;
      changes.push_back(change);
    }
    begin = end;
  }
  return changes;
}

std::vector<double> in_phase_with_last(values_view values, double margin, values_view seconds) {
  if (values.size() < 4 * shortest_segment || !all_positive(values)) return {};
  const double least = std::log1p(margin);
  const std::vector<std::size_t> all_slots = slots_of(seconds, values.size());
  // The last value has no say, or the period would bend to excuse it.
  relative_series series(values.first(values.size() - 1));
  const run_slots slots = run_slots(all_slots).first(values.size() - 1);
  const std::vector<std::size_t> edges = series.plain_edges();
  if (edges.size() == 2 && !may_have_cycle(series.observed(slots, least), edges, least)) return {};
  series.limit_rare_bursts();
  const series_model model = best_model(series.observed(slots, least), series_model(edges));
  if (cycles_in(series, model, slots, least).empty()) return {};

  const double tonight = cycles_at(model, all_slots.back(), length_of(slots));
  std::vector<double> adjusted(values.begin(), values.end());
  const std::vector<double> cycles = sum_of_cycles(model, slots);
  for (std::size_t i = 0; i < cycles.size(); ++i) adjusted[i] *= std::exp(tonight - cycles[i]);
  return adjusted;
}

}  // namespace gpusweep
