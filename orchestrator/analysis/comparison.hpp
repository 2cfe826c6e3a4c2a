#pragma once

#include <optional>
#include <span>
#include <vector>

#include "analysis/statistics.hpp"
#include "model/run.hpp"

// The one judge of whether two sets of round medians differ by more than a margin. Commands differ
// only in what they tell it. Tests are on logarithms, so that they are about ratios; where a value
// is zero or negative, they are on the values themselves.

namespace gpusweep {

inline constexpr std::size_t fewest_rounds_to_judge = 3;
inline constexpr std::size_t fewest_runs_of_history = 10;

// A series' earlier values, oldest first, in a list for each version of its code. What lies between
// two versions may be an edit's doing, and so says nothing about noise.
using values_by_version = std::vector<std::vector<double>>;

// The figures, the ratio, its interval and the p values all come from one estimate.
struct comparison {
  double a = 0;
  double b = 0;
  std::optional<double> ratio;  // b over a; none from zero, or across it
  std::optional<double> ci_low;
  std::optional<double> ci_high;
  std::optional<double> p;                  // against "within the margin"; none with too few rounds
  std::optional<double> p_of_small_change;  // against "within a fifth of the margin"
  std::optional<double> rounds_needed;      // to get the interval clear of the margin, if any would
  bool increased = false;
  bool within_margin = false;  // the whole interval is
  bool within_ticks = false;   // the change is beyond the margin, but too fine for the clock
  bool is_paired = false;
  bool uses_earlier_runs = false;
  bool assumes_process_spread = false;
  bool counts_events = false;  // most rounds of a side are 0, so few rounds show little

  // What `p` rests on, on the scale of the test.
  double shift = 0;
  double margin = 0;
  variance_part noise;
};

// What the rounds of two sides have in common.
enum class relation : std::uint8_t {
  separate_runs,
  one_gpu,  // whose same round tends to get the same memory, so they are paired if that shows
  one_run,  // so they are paired, which cancels whatever a round's cells share
  history,  // side a has one value for each run of a steady series, which predicts a range for b
};

// Where a cell gets rounds until it is decided, each look at it is another chance of a false alarm.
struct look {
  int rounds;
  int most_rounds;
};

// What is known of two sides.
struct circumstances {
  double margin = 0;
  double resolution = 0;  // of the clock, in the figures' unit
  // A mean is tested as it is, without logarithms or trimming.
  metric_summary summary = metric_summary::median;
  relation sides = relation::separate_runs;
  // NOLINTBEGIN(readability-redundant-member-init): with it, a braced list may leave them out
  values_by_version earlier_runs{};  // with enough of them, their variance is added
  std::optional<look> looked{};      // the p values then allow for the other looks
  // NOLINTEND(readability-redundant-member-init)
};

struct judged_side {
  // NOLINTBEGIN(google-explicit-constructor): either stands for a side as it is
  judged_side(std::vector<double> of_rounds) : values(std::move(of_rounds)) {}
  judged_side(const result& measured);
  // NOLINTEND(google-explicit-constructor)

  std::vector<double> values;
  std::vector<int> rounds;               // their numbers, where those are known
  std::optional<double> within_process;  // its variance, for another tool's single process
};

comparison judge_rounds(const judged_side& a, const judged_side& b, const circumstances& known);

// Benjamini-Hochberg: which p values are discoveries at a false discovery rate of 5%.
std::vector<bool> discoveries(std::span<const std::optional<double>> p_values);

}  // namespace gpusweep
