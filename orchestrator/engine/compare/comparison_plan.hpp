#pragma once

#include "analysis/judge/diff.hpp"
#include "engine/versions/versions.hpp"

namespace gpusweep {

struct comparison_settings {
  bool measures_all = false;      // also the cells whose inputs are the same
  bool allows_one_sided = false;  // what only one side has is `fixed`, `added` or `removed`
  bool compares_outputs = false;  // of own kernels
  std::optional<std::set<cell_name>> cells;   // only these
  std::optional<double> margin;               // instead of each experiment's own
  double usual_margin = margin_within_a_run;  // for an experiment that states none
  std::optional<int> most_rounds;             // instead of five times each experiment's rounds
  std::string metric;  // the one that decides; empty for those that the plugin names
  std::string label;
  std::optional<std::int64_t> seed;
  std::optional<std::chrono::nanoseconds> wait;  // as in run_options
  std::vector<target> targets;                   // on which it will be measured
};

// One cell on both sides. A side that lacks it says why.
struct planned_pair {
  cell_name name;
  cell_version a;
  cell_version b;
  std::string blind_spot;               // why a change might not show
  std::vector<std::string> successors;  // of a cell that b has dropped, and which stand in for it
  bool has_claim = false;               // some claim needs its figure
  bool only_stands_in = false;  // it is measured as a successor, and has no verdict of its own
};

// What has to be measured to hold two versions against each other.
struct comparison_plan {
  std::vector<planned_pair> pairs;
  std::vector<diff_row> settled;  // the cells that need no measuring
  std::vector<std::string> notes;
  std::map<cell_name, std::set<std::string>> former_winners;  // each with its targets
};

comparison_plan plan_comparison(const versions& sources, const version& a, const version& b,
                                const comparison_settings& settings);

// A row without figures, under the first metric that decides.
diff_row row_of_cell(const cell_name& name, const experiment* of, verdict outcome,
                     std::string note);

}  // namespace gpusweep
