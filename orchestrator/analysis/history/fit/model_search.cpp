#include "analysis/history/fit/model_search.hpp"

#include <cmath>

#include "analysis/history/fit/kept_steps.hpp"
#include "analysis/history/fit/least_squares.hpp"
#include "analysis/history/fit/model_neighbours.hpp"
#include "analysis/history/partition.hpp"

namespace gpusweep {
namespace {

// A series that no model fits, such as a random walk, would be searched for very long. So only so
// many models are tried, and only so many more in simplifying the best.
constexpr int most_tries = 160;
constexpr int most_closing_tries = 40;

series_model cheaper(series_model one, series_model other) {
  return other.cost < one.cost ? std::move(other) : std::move(one);
}

series_model simplified(series_model model, const observed_series& series, int& tries_left) {
  while (tries_left > 0) {
    series_model next = best_revision(model, series, tries_left);
    if (next.cost > model.cost - 1) break;
    model = std::move(next);
  }
  return model;
}

// Most series end here, long before every change of the model has been tried: a few sudden steps
// are all that they have beside their cycles.
bool is_complete(const series_model& model, const observed_series& series) {
  if (model.correlation > 0 || !model.ramps.empty() || model.edges.size() > 4) return false;
  if (model.edges.size() > 2 && with_sharp_steps(model, series).edges != model.edges) return false;
  series_model sloped = with_trend(model, false);
  fit_shapes(sloped, series);
  return sloped.cost > model.cost && !has_wave(model.noise, model.edges, series.slots, 0);
}

series_model searched_from(series_model start, const observed_series& series, int tries_left) {
  series_model best = fitted(std::move(start), series, HUGE_VAL);
  if (is_complete(best, series)) return best;
  best = simplified(std::move(best), series, tries_left);
  // Steps may be needed until two slow cycles are both in the model, so one addition may cost more
  // than it saves.
  series_model last = best;
  bool was_worse = false;
  while (tries_left > 0) {
    last = best_addition(last, series, tries_left);
    if (last.cost == HUGE_VAL) break;
    if (last.cost < best.cost - 1) {
      best = last;
      if (is_complete(best, series)) return best;
      was_worse = false;
    } else if (!was_worse && best.has_changes()) {
      was_worse = true;
    } else {
      series_model simpler = simplified(best, series, tries_left);
      if (was_worse)
        simpler = cheaper(std::move(simpler), simplified(std::move(last), series, tries_left));
      if (simpler.cost > best.cost - 1 && tries_left > 0) return best;
      last = best = std::move(simpler);
      was_worse = false;
    }
  }
  tries_left = most_closing_tries;
  return simplified(std::move(best), series, tries_left);
}

}  // namespace

bool may_have_cycle(const observed_series& series, const std::vector<std::size_t>& edges,
                    double least) {
  const std::vector<double> noise = subtracted(series.x, segment_means(series.x, edges));
  return has_wave(noise, edges, series.slots, least);
}

series_model best_model(const observed_series& series, series_model start) {
  series_model best = searched_from(std::move(start), series, most_tries);
  if (best.correlation > 0.3) {
    // Correlated noise can pass for steps and slow cycles together, and then neither alone pays.
    observed_series uncorrelated = series;
    uncorrelated.largest_correlation = 0;
    series_model other = best;
    other.correlation = 0;
    fit_edges(other, uncorrelated);
    if (other.edges.size() <= best.edges.size() + 20) {
      other = searched_from(std::move(other), uncorrelated, most_tries / 3);
      other = fitted(std::move(other), series, best.cost);
      best = cheaper(std::move(best), std::move(other));
    }
  }
  return with_robust_steps(with_regular_steps(std::move(best), series), series);
}

}  // namespace gpusweep
