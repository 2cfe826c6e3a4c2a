#pragma once

#include <span>
#include <vector>

#include "analysis/history/run_slots.hpp"

namespace gpusweep {

// Two slowdowns with their reverts would pass for a cycle of fewer turns.
inline constexpr double fewest_profile_turns = 2.95;

// A cycle of any shape, such as slow weekends. One turn of it is a string of level pieces, or of
// pieces with one slope, as where a figure creeps up until each restart.
class cycle_profile {
 public:
  // `period` is in slots, and needn't be whole.
  cycle_profile(double period, run_slots slots);

  // Takes its shape from a series without steps. Each piece must explain `penalty` of the squares.
  // Gives the squares that are left, with those penalties.
  double fit(std::span<const double> x, double penalty);

  [[nodiscard]] double period() const { return period_; }
  [[nodiscard]] std::size_t pieces() const { return levels_.size() + (slope_ == 0 ? 0 : 1); }
  [[nodiscard]] const std::vector<double>& shape() const { return shape_; }  // for each run
  [[nodiscard]] double at(std::size_t slot) const;

  // Several turns at once may place the edges a little better, which doesn't make them the period.
  [[nodiscard]] double shortest_period() const;

 private:
  [[nodiscard]] double at_phase(double phase) const;

  double period_;
  std::vector<std::size_t> order_;  // of the runs, by their phase
  std::vector<double> phases_;      // in that order
  std::vector<double> starts_;      // the phase at which each piece after the first starts
  std::vector<double> levels_;
  double slope_ = 0;  // for a whole turn
  std::vector<double> shape_;
};

// Whether it explains some of the squares in three turns of four. A few outliers could pay for it
// too.
bool holds_in_most_turns(const cycle_profile& profile, std::span<const double> x, run_slots slots);

// Of a period and its first multiples, the one at which a series without steps repeats best.
double best_multiple(std::span<const double> x, run_slots slots, double period);

// The same among the periods whose number of turns is within a third of that one's.
double best_period_near(std::span<const double> x, run_slots slots, double period);

// The best profile with nearly that period. A period that isn't whole costs one more `penalty`.
cycle_profile best_profile_near(std::span<const double> x, run_slots slots, double period,
                                double penalty);

}  // namespace gpusweep
