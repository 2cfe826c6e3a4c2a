#pragma once

#include <array>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "analysis/history/history_changes.hpp"
#include "analysis/judge/diff.hpp"
#include "model/results/finding_record.hpp"

// What somebody should look at, from a target's latest results, beside the stored findings.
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

// What stored findings already say and haven't seen fixed, so that no alert repeats it.
class known_symptoms {
 public:
  using name = std::array<std::string, 4>;  // a target, an experiment, a cell and a metric

  explicit known_symptoms(std::span<const finding_record> findings);

  [[nodiscard]] bool has(const name& failure) const { return levels_.contains(failure); }

  // Whether a known slowdown reaches over half way from the one figure to the other.
  [[nodiscard]] bool explains(const name& figure, const metric& measured, double before,
                              double after) const;

 private:
  std::multimap<name, std::optional<double>> levels_;
};

// One experiment's failed cells and claims, and those regressions of `since_previous` that
// `nightly` didn't look into.
std::vector<alert> alerts_in(const run_record& run, const std::string& experiment,
                             std::span<const diff_row> since_previous, const known_symptoms& known);

// A slowdown of the last two to four runs, which is too young for a change point.
std::optional<alert> recent_regression(const series_history& history, const known_symptoms& known);

// `runs` are one target's, oldest first. It is silent if its last run didn't finish, or if it ran
// regularly and has now missed its turn twice.
std::optional<alert> silence_of(std::span<const run_info> runs, const std::string& now);

// Likewise, for those runs of a target that have the experiment.
std::optional<alert> silence_of(const std::string& experiment, std::span<const run_info> runs,
                                const std::string& now);

}  // namespace gpusweep
