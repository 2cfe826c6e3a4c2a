#include "analysis/history/fit/kept_steps.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "analysis/history/change_points.hpp"
#include "analysis/history/fit/least_squares.hpp"
#include "analysis/history/partition.hpp"
#include "analysis/statistics.hpp"

namespace gpusweep {
namespace {

// With steps in place of the ramps, and of the cycles of a frequency and its multiples. 0 is none.
series_model without_cycle(series_model model, double frequency, const observed_series& series) {
  const series_model before = model;
  const double length = length_of(series.slots);
  std::erase_if(model.waves, [&](const sine_wave& each) {
    return is_multiple(each.frequency, frequency, length);
  });
  std::erase_if(model.profiles, [&](const cycle_profile& each) {
    return is_multiple(1 / each.period(), frequency, length);
  });
  model.ramps.clear();
  for (int pass = 0; pass < 2; ++pass) {
    refit_edges(model, before, series);
    fit_shapes(model, series);
  }
  return model;
}

// In -2 ln(likelihood), whatever the two models claim.
double worse_fit(const series_model& steps, const series_model& model) {
  return static_cast<double>(model.rest.size()) * std::log(steps.variance / model.variance);
}

// What hardly ever comes back to its level is no noise, but a figure that moves.
bool wanders(const series_model& model) {
  const double independent_values =
      static_cast<double>(model.rest.size()) * (1 - model.correlation) / (1 + model.correlation);
  return independent_values < 12 || (model.correlation > 0.85 && !model.has_cycle());
}

}  // namespace

series_model with_regular_steps(series_model model, const observed_series& series) {
  std::vector<double> frequencies = transformed(model.waves, &sine_wave::frequency);
  for (const cycle_profile& each : model.profiles) frequencies.push_back(1 / each.period());
  for (const double frequency : frequencies) {
    const double turns = frequency * length_of(series.slots);
    if (turns >= fewest_profile_turns && (!model.has_changes() || turns > 40)) continue;
    series_model steps = without_cycle(model, frequency, series);
    if (steps.correlation > model.correlation + 0.1) continue;
    const double worse_by = worse_fit(steps, model);
    const std::vector<double> rises = rises_of(steps);
    const auto up = std::ranges::count_if(rises, [](double rise) { return rise > 0; });
    const bool is_staircase = model.has_changes() &&
                              static_cast<double>(rises.size()) >= std::max(3.0, turns - 2.5) &&
                              std::min(up, std::ssize(rises) - up) * 4 < std::ssize(rises);
    const bool are_few = turns < fewest_profile_turns && model.ramps.empty() &&
                         steps.edges.size() <= model.edges.size() + 4;
    if ((is_staircase && worse_by < 20) || (are_few && worse_by < -2)) return steps;
  }
  if (model.ramps.empty()) return model;
  // Steps that are cut from a real drift fit about as well as it does, but not clearly better.
  series_model steps = model;
  steps.correlation = 0;
  steps = without_cycle(std::move(steps), 0, series);
  const auto count = static_cast<double>(steps.edges.size() - 2);
  if (steps.correlation == 0 && worse_fit(steps, model) < -5 * std::max(2.0, count)) return steps;
  return model;
}

series_model with_robust_steps(series_model model, const observed_series& series) {
  if (model.correlation == 0) return model;
  const std::span<const double> rest = model.rest;
  const double deviation =
      std::max(series.least_noise,
               robust_deviation(subtracted(rest.subspan(1), rest.first(rest.size() - 1))) /
                   std::numbers::sqrt2);
  const double penalty = 4 * deviation * deviation * std::log(static_cast<double>(rest.size()));
  std::vector<std::size_t> edges = best_partition(rest, penalty, shortest_segment);
  std::vector<double> noise;
  for (std::size_t i = 1; i < edges.size(); ++i) {
    const auto segment = rest.subspan(edges[i - 1], edges[i] - edges[i - 1]);
    const double level = median({segment.begin(), segment.end()});
    for (const double each : segment)
      noise.push_back(std::clamp(each - level, -2 * deviation, 2 * deviation));
  }
  if (wanders(model) ||
      dot_product(std::span(noise).subspan(1), noise) < 0.25 * dot_product(noise, noise)) {
    model.edges = std::move(edges);
    model.correlation = 0;
  }
  return model;
}

}  // namespace gpusweep
