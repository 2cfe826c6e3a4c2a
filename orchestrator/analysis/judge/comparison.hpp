#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "analysis/statistics.hpp"
#include "model/results/run.hpp"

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

  // These are set only where it is known which way is better.
  bool has_worsened = false;              // by the estimate, however little
  bool counts_slow_executions = false;    // the figures are means, and `position` gives the counts
  bool may_hide_slow_executions = false;  // b has had too few executions to rule them out
  bool deserves_more_rounds = false;      // than the usual most, since evidence of them is building
  bool is_far_worse = false;  // through them, so that it must not pass even if `p` shows nothing

  // Such as "the 3rd of its 5 figures", if that is evidently worse than the median shows. All else
  // is then about it.
  std::string position;
  bool may_be_rows =
      true;  // the position is among a round's figures, and not their total or rounds

  // A note, if the sides print other numbers of figures and nothing accounts for that. The figures
  // then can't show that b is no worse.
  std::string other_count;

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

struct judged_side;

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
  direction better = direction::neither;  // if it is known, a worse position is sought too
  // The rounds of several runs like a, which show better than a how often an execution is slow.
  const judged_side* recent_runs = nullptr;
  int nights_in_doubt = 0;  // since those runs, on which slow executions were suspected
};

struct judged_side {
  // NOLINTBEGIN(google-explicit-constructor): either stands for a side as it is
  judged_side(std::vector<double> of_rounds) : values(std::move(of_rounds)) {}
  judged_side(const result& measured);
  // NOLINTEND(google-explicit-constructor)
  judged_side(const result& measured, const cell_record& cell);

  std::vector<double> values;
  std::vector<int> rounds;                // their numbers, where those are known
  std::optional<double> within_process;   // its variance, for another tool's single process
  std::span<const round_record> printed;  // a printed metric's rounds, which must outlive this
  std::vector<double> executions;         // in each of those; without them, counts aren't compared
  bool is_time = false;                   // so its figures add up
  std::vector<std::vector<double>> by_execution;  // each round's figures, where those are known
};

comparison judge_rounds(const judged_side& a, const judged_side& b, const circumstances& known);

// Says where the change is, and how to name rows. Empty without a position.
std::string position_note(const comparison& found);

// The note of a change that is an improvement only if a guessed direction is right.
inline constexpr const char* guessed_direction_note =
    "nothing shows whether less is better; give the metric `better: lower` or `better: higher`";

// The note of a comparison that `is_far_worse`, and has shown no change.
inline constexpr const char* far_worse_note =
    "the mean is several times worse, but too few rounds are slow to rule out chance";

// Benjamini-Hochberg: which p values are discoveries at a false discovery rate of 5%.
std::vector<bool> discoveries(std::span<const std::optional<double>> p_values);

}  // namespace gpusweep
