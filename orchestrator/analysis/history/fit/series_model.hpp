#pragma once

#include <span>
#include <utility>
#include <vector>

#include "analysis/history/fit/cycle_profile.hpp"
#include "analysis/history/run_slots.hpp"

namespace gpusweep {

// A slower wave doesn't come back to where it began, and so can't be told from a drift.
inline constexpr double fewest_wave_turns = 0.95;

struct observed_series {
  std::span<const double> x;
  run_slots slots;
  double least_noise = 0;  // finer detail isn't worth a model's attention
  double largest_correlation = 0.9;
};

struct sine_wave {
  double frequency = 0;  // in turns for each slot
  double cosine = 0;     // the sizes of its two parts, whose phase is 0 in the series' middle
  double sine = 0;

  // For each of `slots`, in a series of that `length`.
  [[nodiscard]] std::vector<double> shape(run_slots slots, double length) const;
};

// A steady move from one level to another.
struct ramp {
  double from = 0;  // in runs
  double to = 0;
  bool is_trend = false;  // it then spans the whole series, and its ends stay there
  // Where a series has cycles, one may be so slow that only an arc of it is seen. A trend may then
  // bend, and its middle lies so far above the straight line.
  bool may_bend = false;
  double bend = 0;
  double size = 0;

  // How much of the move is done at a run, from 0 to 1.
  [[nodiscard]] double share_at(std::size_t run) const;
  [[nodiscard]] double at(std::size_t run) const;
};

// A series as the sum of steps, cycles, ramps, and noise in which neighbours may be alike.
struct series_model {
  series_model() = default;
  explicit series_model(std::vector<std::size_t> at) : edges(std::move(at)) {}

  std::vector<std::size_t> edges;  // of the level segments, with 0 and the end
  std::vector<sine_wave> waves;
  std::vector<cycle_profile> profiles;
  std::vector<ramp> ramps;
  double correlation = 0;

  // These follow from the above.
  std::vector<double> rest;   // the series without its cycles and ramps
  std::vector<double> noise;  // and without its levels
  double variance = 0;        // of the part of the noise that the previous run doesn't predict
  double cost = 0;            // -2 ln(likelihood), and a price for each thing that the model claims

  [[nodiscard]] bool has_cycle() const { return !waves.empty() || !profiles.empty(); }
  [[nodiscard]] bool has_changes() const { return edges.size() > 2 || !ramps.empty(); }
};

// Fits the cycles and ramps to the model's edges, and then the noise. Frequencies and the ramps'
// ends move a little in each call.
void fit_shapes(series_model& model, const observed_series& series);

// Fits the edges to the model's cycles and ramps, at a share of a step's price, and then the noise.
void fit_edges(series_model& model, const observed_series& series, double price_share = 1);

// After a change of the shapes, the noise holds what the edges have yet to take. So this fits them
// to the noise of the model from `before` the change.
void refit_edges(series_model& model, const series_model& before, const observed_series& series);

// Works out the members that follow from the others, and the correlation.
void fit_noise(series_model& model, const observed_series& series);

// Both in turn, while that lowers the cost. It gives up early if `to_beat` is out of reach.
series_model fitted(series_model model, const observed_series& series, double to_beat);

// How much the level rises at each inner edge.
std::vector<double> rises_of(const series_model& model);

// Whether a series of that `length` can't tell a frequency from one of the first multiples of
// `lower`.
bool is_multiple(double frequency, double lower, double length);

// The squares that a piece of a profile must explain.
double piece_penalty(double period, std::span<const double> noise, const observed_series& series);

}  // namespace gpusweep
