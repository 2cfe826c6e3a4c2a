#pragma once

#include <optional>
#include <span>
#include <vector>

#include "model/run.hpp"

// Whether two sets of round medians differ by more than a margin. Tests are on logarithms, so that
// they are about ratios; where a value is zero or negative, they are on the values themselves.

namespace gpusweep {

inline constexpr std::size_t fewest_rounds_to_judge = 3;
inline constexpr std::size_t fewest_runs_of_history = 10;

struct comparison {
  std::optional<double> ratio;  // of the medians, b over a; none if only a's is zero
  std::optional<double> ci_low;
  std::optional<double> ci_high;
  std::optional<double> p;  // against "within the margin"; none with too few rounds
  bool increased = false;
  bool within_margin = false;  // the whole interval is
  std::optional<double>
      rounds_needed;  // to get the interval clear of the margin, if any number would
};

// Welch's test. `history` is the series' earlier values, oldest first: with enough of them, their
// variance from run to run is added.
comparison compare_runs(std::span<const double> a, std::span<const double> b, double margin,
                        std::span<const double> history = {});

// One run's rounds against a t prediction interval from a steady series' earlier values. A run
// that is noisier than the history widens it.
comparison compare_with_history(std::span<const double> history, std::span<const double> rounds,
                                double margin);

// The same rounds of one run, which cancels whatever a round's cells have in common.
comparison compare_paired(std::span<const double> a, std::span<const double> b, double margin);

// Paired by round where both cells have the same rounds, as measured ones do.
comparison compare_within_run(std::span<const round_record> a, std::span<const round_record> b,
                              double margin);

// Benjamini-Hochberg: which p values are discoveries at a false discovery rate of 5%.
std::vector<bool> discoveries(std::span<const std::optional<double>> p_values);

}  // namespace gpusweep
