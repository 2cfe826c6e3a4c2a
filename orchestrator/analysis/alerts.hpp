#pragma once

#include <span>
#include <string>
#include <vector>

#include "analysis/diff.hpp"
#include "analysis/history_changes.hpp"

// What somebody should look at, from a target's latest results.
namespace gpusweep {

// From the most pressing to the least.
GPUSWEEP_ENUM(alert_kind, problem, silent_target, regression, failed_cell, failed_claim);

struct alert {
  alert_kind kind;
  std::string target;
  std::string text;
  // NOLINTBEGIN(readability-redundant-member-init): with these, a target's alert may leave them out
  std::string experiment{};
  std::string cell{};
  std::string metric{};
  // NOLINTEND(readability-redundant-member-init)
};

// Failed cells and claims of one experiment, and regressions: those that `nightly` confirmed, and
// those of `since_previous` that it didn't look into.
std::vector<alert> alerts_in(const run_record& run, const std::string& experiment,
                             std::span<const diff_row> since_previous);

// A change for the worse in a metric that decides, if it began in the two weeks before the series'
// last value and hasn't been undone.
std::optional<alert> recent_regression(const series_history& history,
                                       std::span<const history_change> changes);

// `runs` are one target's, oldest first. It is silent if its last run didn't finish, or if it ran
// regularly and has now missed its turn twice.
std::optional<alert> silence_of(std::span<const run_info> runs, const std::string& now);

}  // namespace gpusweep
