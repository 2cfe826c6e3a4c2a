#include "analysis/history/fit/series_model.hpp"

#include <algorithm>
#include <cmath>

#include <numbers>
#include <utility>

#include "analysis/history/change_points.hpp"
#include "analysis/history/fit/least_squares.hpp"
#include "analysis/history/partition.hpp"
#include "analysis/statistics.hpp"

namespace gpusweep {
namespace {

using column = std::vector<double>;

// Prices are in units of ln n. A wave of few turns or a ramp could stand in for a pair of real
// steps, and so costs as much as they do.
constexpr double step_price = 4;
constexpr double trend_price = 4;
constexpr double bend_price = 2;
constexpr double ramp_price = 8;
constexpr double wave_price = 4;
constexpr double slow_wave_price = 8;
constexpr double prohibitive_price = 1e6;
constexpr double period_price = 2;
constexpr double correlation_price = 2;

constexpr double shortest_ramp = 2.0 * shortest_segment;

// A short series is priced as a longer one, since its noise is poorly known.
double unit_price(const observed_series& series) {
  return std::log(std::max(100.0, static_cast<double>(series.x.size())));
}

double piece_price(double period, const observed_series& series) {
  return unit_price(series) + 2 * std::log(period);
}

double price_of(const series_model& model, const observed_series& series) {
  // A rise and a fall are taken for part of a cycle only in a series that plainly has cycles.
  const bool has_plain_cycle =
      !model.profiles.empty() || std::ranges::any_of(model.waves, [&](const sine_wave& each) {
        return each.frequency * length_of(series.slots) >= 4;
      });
  double units = step_price * static_cast<double>(model.edges.size() - 2);
  if (model.correlation > 0) units += correlation_price;
  for (const ramp& each : model.ramps) {
    units += each.is_trend ? trend_price : ramp_price;
    if (each.may_bend) units += has_plain_cycle ? bend_price : prohibitive_price;
    // Ramps that overlap can make up any slow shape, and then none of them is a real drift.
    units +=
        ramp_price * static_cast<double>(std::ranges::count_if(model.ramps, [&](const ramp& other) {
          return &other < &each &&
                 std::min(each.to, other.to) - std::max(each.from, other.from) > shortest_ramp;
        }));
  }
  for (const sine_wave& each : model.waves) {
    const double turns = each.frequency * length_of(series.slots);
    if (turns < 1.8 && !has_plain_cycle) units += prohibitive_price;
    units += std::lerp(slow_wave_price, wave_price, std::clamp((turns - 3) / 3, 0.0, 1.0));
  }
  double of_pieces = 0;
  for (const cycle_profile& each : model.profiles) {
    units += period_price;
    of_pieces += static_cast<double>(each.pieces()) * piece_price(each.period(), series);
  }
  return units * unit_price(series) + of_pieces;
}

// Leaves of a column only what neither its segments' levels nor the previous runs predict.
void keep_unpredicted(column& x, const series_model& model) {
  const double of_first = std::sqrt(1 - model.correlation * model.correlation);
  const double of_level = 1 - model.correlation;
  for (std::size_t k = 1; k < model.edges.size(); ++k) {
    const std::size_t first = model.edges[k - 1];
    const std::size_t end = model.edges[k];
    double sum = 0;
    for (std::size_t i = end - 1; i > first; --i) sum += x[i] -= model.correlation * x[i - 1];
    x[first] *= of_first;
    const double level =
        (of_first * x[first] + of_level * sum) /
        (of_first * of_first + of_level * of_level * static_cast<double>(end - first - 1));
    x[first] -= of_first * level;
    for (std::size_t i = first + 1; i < end; ++i) x[i] -= of_level * level;
  }
}

column without_profiles(const series_model& model, const observed_series& series) {
  column rest(series.x.begin(), series.x.end());
  for (const cycle_profile& each : model.profiles) rest = subtracted(rest, each.shape());
  return rest;
}

void find_rest(series_model& model, const observed_series& series) {
  model.rest = without_profiles(model, series);
  for (const sine_wave& each : model.waves)
    model.rest = subtracted(model.rest, each.shape(series.slots, length_of(series.slots)));
  for (const ramp& each : model.ramps)
    for (std::size_t i = 0; i < model.rest.size(); ++i) model.rest[i] -= each.at(i);
  model.noise = subtracted(model.rest, segment_means(model.rest, model.edges));
}

// Each wave has three columns: its two parts, and how it changes with one more turn.
void add_columns(const sine_wave& wave, run_slots slots, std::vector<column>& columns) {
  const double length = length_of(slots);
  column cosines = sine_wave{wave.frequency, 1, 0}.shape(slots, length);
  column sines = sine_wave{wave.frequency, 0, 1}.shape(slots, length);
  column faster(slots.size());
  for (std::size_t i = 0; i < slots.size(); ++i) {
    faster[i] = 2 * std::numbers::pi * (static_cast<double>(slots[i]) / length - 0.5) *
                (wave.sine * cosines[i] - wave.cosine * sines[i]);
  }
  columns.push_back(std::move(cosines));
  columns.push_back(std::move(sines));
  columns.push_back(std::move(faster));
}

// So has each ramp: its shape, and how it changes as either end moves on by the ramp's length.
// A trend has at most its bend beside its shape.
void add_columns(const ramp& each, std::size_t runs, std::vector<column>& columns) {
  const std::size_t first = columns.size();
  columns.resize(first + 3, column(runs));
  for (std::size_t i = 0; i < runs; ++i) {
    const double share = columns[first][i] = each.share_at(i);
    if (each.may_bend) columns[first + 1][i] = 4 * share * (1 - share);
    if (each.is_trend || share <= 0 || share >= 1) continue;
    columns[first + 1][i] = each.size * (share - 1);
    columns[first + 2][i] = -each.size * share;
  }
}

// One step of Gauss and Newton's method. The levels are fitted in the same step, since a slow wave
// and a step can each take much of the other.
void fit_waves_and_ramps(series_model& model, const observed_series& series) {
  std::vector<column> columns;
  for (const sine_wave& each : model.waves) add_columns(each, series.slots, columns);
  for (const ramp& each : model.ramps) add_columns(each, series.x.size(), columns);
  if (columns.empty()) return;
  for (column& each : columns) keep_unpredicted(each, model);
  column target = without_profiles(model, series);
  keep_unpredicted(target, model);
  const column factors = least_squares(columns, target);

  std::size_t next = 0;
  const auto limited = [&](std::size_t i) { return std::clamp(factors[next + i], -0.25, 0.25); };
  const double length = length_of(series.slots);
  for (sine_wave& each : model.waves) {
    each = {std::clamp(each.frequency + limited(2) / length, fewest_wave_turns / length,
                       0.5 - 0.5 / length),
            factors[next], factors[next + 1]};
    next += 3;
  }
  const auto last = static_cast<double>(series.x.size() - 1);
  for (ramp& each : model.ramps) {
    each.size = factors[next];
    if (each.may_bend) each.bend = factors[next + 1];
    if (!each.is_trend) {
      const double runs = each.to - each.from;
      each.from = std::clamp(each.from + limited(1) * runs, 0.0, last - shortest_ramp);
      each.to = std::clamp(each.to + limited(2) * runs, each.from + shortest_ramp, last);
    }
    next += 3;
  }
}

void fit_profiles(series_model& model, const observed_series& series) {
  for (cycle_profile& each : model.profiles) {
    const double penalty = piece_penalty(each.period(), model.noise, series);
    const column with_own = added(model.noise, each.shape());
    const column before = each.shape();
    each.fit(with_own, penalty);
    model.noise = subtracted(with_own, each.shape());
    model.rest = subtracted(model.rest, subtracted(each.shape(), before));
  }
}

void judge_noise(series_model& model, const observed_series& series) {
  model.noise = subtracted(model.rest, segment_means(model.rest, model.edges));
  const auto n = static_cast<double>(model.noise.size());
  const double least = series.least_noise * series.least_noise;
  const std::span<const double> noise = model.noise;
  double alike = dot_product(noise.subspan(1), noise);
  for (const std::size_t edge : std::span(model.edges).subspan(1, model.edges.size() - 2))
    alike -= noise[edge] * noise[edge - 1];
  const double correlation =
      std::clamp(alike / (dot_product(noise, noise) + n * least), 0.0, series.largest_correlation);
  const double gain = -std::log1p(-correlation * correlation);
  model.correlation = n * gain > correlation_price * unit_price(series) ? correlation : 0;

  column fresh = model.rest;
  keep_unpredicted(fresh, model);
  model.variance = dot_product(fresh, fresh) / n + least;
  model.cost = n * std::log(model.variance) + price_of(model, series);
  if (model.correlation > 0) model.cost += gain * static_cast<double>(model.edges.size() - 1);
}

}  // namespace

std::vector<double> sine_wave::shape(run_slots slots, double length) const {
  // Each value follows from the two before it, which is much faster than a sine for each.
  const double angle = 2 * std::numbers::pi * frequency;
  const auto exactly = [&](double slot) {
    return cosine * std::cos(angle * (slot - length / 2)) +
           sine * std::sin(angle * (slot - length / 2));
  };
  const double factor = 2 * std::cos(angle);
  std::size_t slot = slots.front();
  double before = exactly(static_cast<double>(slot) - 1);
  double now = exactly(static_cast<double>(slot));
  std::vector<double> values(slots.size());
  for (std::size_t i = 0; i < slots.size(); ++i) {
    for (; slot < slots[i]; ++slot) before = std::exchange(now, factor * now - before);
    values[i] = now;
  }
  return values;
}

double ramp::share_at(std::size_t run) const {
  return std::clamp((static_cast<double>(run) - from) / (to - from), 0.0, 1.0);
}

double ramp::at(std::size_t run) const {
  const double share = share_at(run);
  return size * share + bend * 4 * share * (1 - share);
}

void fit_noise(series_model& model, const observed_series& series) {
  find_rest(model, series);
  judge_noise(model, series);
}

void refit_edges(series_model& model, const series_model& before, const observed_series& series) {
  find_rest(model, series);
  model.correlation = before.correlation;
  model.variance = before.variance;
  fit_edges(model, series);
}

std::vector<double> rises_of(const series_model& model) {
  const std::vector<double> levels = segment_means(model.rest, model.edges);
  return transformed(std::span(model.edges).subspan(1, model.edges.size() - 2),
                     [&](std::size_t edge) { return levels[edge] - levels[edge - 1]; });
}

bool is_multiple(double frequency, double lower, double length) {
  if (lower == 0) return false;
  const double times = std::round(frequency / lower);
  return times >= 1 && times <= 6 &&
         std::abs(frequency - times * lower) * length < 0.3 + 0.1 * times;
}

void fit_shapes(series_model& model, const observed_series& series) {
  fit_waves_and_ramps(model, series);
  find_rest(model, series);
  fit_profiles(model, series);
  judge_noise(model, series);
}

void fit_edges(series_model& model, const observed_series& series, double price_share) {
  const double price =
      step_price * unit_price(series) - std::log1p(-model.correlation * model.correlation);
  model.edges = best_partition(model.rest, price_share * price * model.variance, shortest_segment,
                               model.correlation);
  judge_noise(model, series);
}

series_model fitted(series_model model, const observed_series& series, double to_beat) {
  fit_shapes(model, series);
  series_model best = model;
  for (int pass = 0; pass < 8; ++pass) {
    fit_edges(model, series);
    fit_shapes(model, series);
    const double gain = best.cost - model.cost;
    if (gain > 0) best = model;
    if (gain < 1 || best.cost - 3 * gain > to_beat) break;
  }
  return best;
}

double piece_penalty(double period, std::span<const double> noise, const observed_series& series) {
  return piece_price(period, series) *
         (dot_product(noise, noise) / static_cast<double>(noise.size()) +
          series.least_noise * series.least_noise);
}

}  // namespace gpusweep
