#pragma once

#include <map>
#include <ostream>
#include <set>
#include <string>
#include <vector>

#include "model/results/history.hpp"
#include "report/format.hpp"

namespace gpusweep {

struct target_results {
  std::string target;
  std::vector<latest_result> results;
  std::set<std::int64_t> shown;           // series ids; the other results only explain gaps
  std::map<std::int64_t, run_info> runs;  // that they come from
};

// One column for each target, with ratios to the first, and the reason for each gap.
void print_comparison(std::ostream& out, const std::vector<target_results>& targets, format style);

}  // namespace gpusweep
