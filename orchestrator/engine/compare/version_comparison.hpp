#pragma once

#include "engine/compare/comparison_rows.hpp"
#include "engine/run/parallel_runs.hpp"
#include "engine/run/sequential_scheduler.hpp"
#include "report/commands/diff_report.hpp"

namespace gpusweep {

// What a comparison measured on one target.
struct comparison_outcome {
  std::string target;
  std::vector<run_record> runs;  // the complete ones; a second holds what was tried again
  std::string trouble;
  bool failed_to_build = false;
};

// Two versions of some experiments, measured in one run. Each cell of the one comes right beside
// its twin of the other, round after round, until they are known to differ or not to.
class version_comparison {
 public:
  version_comparison(const versions& sources, const version& a, const version& b,
                     comparison_settings settings);

  // What the user should know about how the sides were found.
  [[nodiscard]] const std::vector<std::string>& notes() const { return plan_.notes; }

  // Equal for comparisons that would measure the same. None if it needs no measuring.
  [[nodiscard]] const std::optional<std::string>& digest() const { return digest_; }

  // On all the targets at once. The pairs in which a side fails are tried once more.
  std::vector<comparison_outcome> measure(workspace& here, shared_database& store,
                                          const std::vector<target>& targets) const;

  // What each pair gave.
  [[nodiscard]] std::map<cell_name, measured_pair> collect(const comparison_outcome& outcome) const;

  // A cell that the outcome lacks is `not_compared`.
  [[nodiscard]] diff_section judge(const comparison_outcome& outcome) const;

 private:
  using pair_list = std::vector<const planned_pair*>;

  // One version of an experiment, as a run holds it.
  using side_key = std::pair<side, const experiment*>;

  void add_side(const version& of, const planned_pair& pair, side which);
  [[nodiscard]] bool is_meant_for(const std::string& target_name, const cell_name& name) const;
  [[nodiscard]] pair_list pairs_on(const std::string& target_name) const;
  [[nodiscard]] pair_list pairs_to_retry(const comparison_outcome& outcome) const;
  void add_run(parallel_runs& runs, target where, const run_info& run,
               const pair_list& pairs) const;

  const versions* sources_;
  comparison_settings settings_;
  comparison_plan plan_;
  std::string title_a_;
  std::string title_b_;
  std::optional<git_commit> commit_b_;
  std::optional<std::string> digest_;
  std::set<cell_name> todays_;
  bool builds_plugins_ = false;
  std::map<side_key, experiment> sides_;              // without their cells
  std::map<std::string, measure_settings> sampling_;  // by today's name
};

}  // namespace gpusweep
