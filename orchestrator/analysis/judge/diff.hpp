#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "analysis/judge/comparison.hpp"
#include "model/results/run.hpp"

namespace gpusweep {

// From the most pressing to the least. `accepted` is a regression that its commit has announced.
GPUSWEEP_ENUM(verdict, broken, output_changed, regressed, not_compared, accepted, slower, changed,
              improved, faster, fixed, removed, added, inconclusive, equivalent, unchanged,
              unsupported);

struct diff_row {
  std::string experiment;
  std::string cell;
  metric measured;
  std::optional<double> a;
  std::optional<double> b;
  comparison figures;
  verdict outcome = verdict::inconclusive;
  bool is_small_change = false;    // it is equivalent, but has certainly moved
  bool is_unverified = false;      // b's outputs were compared with nothing
  bool is_one_sided = false;       // it wasn't compared because only one side has the figure
  bool was_retried = false;        // a side failed, and then didn't
  bool is_of_former_cell = false;  // today's file no longer has it
  bool breaks_claim = false;       // it is about a claim that fails on b, and not on a
  std::string note;
};

// Two cells to compare. Either may be missing.
struct cell_pair {
  std::string key;
  const cell_record* a = nullptr;
  const cell_record* b = nullptr;
  // Their experiments, which are needed unless both have one method and a margin is given.
  const experiment_info* of_a = nullptr;
  const experiment_info* of_b = nullptr;  // has the margins, and the most rounds of a cell
};

// A series' values before run B.
using history_source = std::function<values_by_version(const cell_identity&, const metric&)>;

// What is known of all the pairs of a diff.
struct diff_terms {
  relation sides = relation::one_run;
  bool is_sequential = false;  // they got rounds until what weigh_pair() gave was decided
  bool is_same_target = true;
  // NOLINTBEGIN(readability-redundant-member-init): with it, a braced list may leave them out
  std::optional<double> margin{};  // instead of the experiments' own
  history_source history{};
  std::string metric{};  // the one that decides; empty for those that the plugin names
  // NOLINTEND(readability-redundant-member-init)
  bool allows_other_counts = false;  // of printed figures
};

inline constexpr double margin_within_a_run = 0.02;

// Cells must have their rounds. Rows come worst first.
std::vector<diff_row> diff_cells(std::span<const cell_pair> pairs, const diff_terms& terms);

// Likewise, for the cells of two runs.
std::vector<diff_row> diff_runs(const run_record& a, const run_record& b,
                                std::optional<double> margin = {},
                                const history_source& history = {});

// How two cells compare so far, by each metric that decides.
std::vector<comparison> weigh_pair(const cell_pair& pair, const diff_terms& terms);

relation relation_of(const run_record& a, const run_record& b);

void sort_worst_first(std::vector<diff_row>& rows);

// By name, and as far as their facts tell, the same machine.
bool is_same_target(const run_record& a, const run_record& b);

// A broken cell, a changed output, a cell that wasn't compared, or a regression in a metric that
// decides.
bool is_finding(const diff_row& row);

struct environment_change {
  std::string key;
  std::string a;
  std::string b;
};

// The facts that differ, with the commit and each experiment's method, sampling plan and text among
// them.
std::vector<environment_change> environment_changes(const run_record& a, const run_record& b);

}  // namespace gpusweep
