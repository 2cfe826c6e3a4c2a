#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "analysis/comparison.hpp"
#include "model/run.hpp"

namespace gpusweep {

// From the most pressing to the least.
GPUSWEEP_ENUM(verdict, broken, output_changed, regressed, not_compared, slower, changed, improved,
              faster, fixed, removed, added, inconclusive, equivalent, unchanged, unsupported);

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
};

// A series' values before run B.
using history_source = std::function<values_by_version(const cell_identity&, const metric&)>;

// Runs must have their rounds. Rows come worst first. `margin` overrides the experiments' own.
std::vector<diff_row> diff_runs(const run_record& a, const run_record& b,
                                std::optional<double> margin = {},
                                const history_source& history = {});

inline constexpr double margin_within_a_run = 0.02;
std::vector<diff_row> diff_within_run(std::span<const cell_pair> pairs, double margin);

// The two versions of an experiment in a comparison.
struct paired_sides {
  const experiment_info* a;
  const experiment_info* b;  // has the margins, and the most rounds that a cell may get
  std::string metric;        // the one that decides; empty for those that the plugin names
};

// Two cells that were measured in the same rounds, by each metric that decides.
std::vector<comparison> weigh_pair(const cell_pair& pair, const paired_sides& sides);

// The rows of cells that got rounds until a round_count_rule had decided what weigh_pair() gave.
std::vector<diff_row> diff_sides(std::span<const cell_pair> pairs,
                                 const std::function<paired_sides(const cell_pair&)>& sides_of);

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

// The facts that differ, with the commit and each experiment's method and text among them.
std::vector<environment_change> environment_changes(const run_record& a, const run_record& b);

}  // namespace gpusweep
