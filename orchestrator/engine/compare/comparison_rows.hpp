#pragma once

#include "engine/compare/comparison_plan.hpp"

namespace gpusweep {

// What one side of a pair gave. Its cell goes by the pair's name.
struct measured_side {
  cell_record cell;
  const experiment_info* experiment = nullptr;
  std::vector<claim_record> claims;
};

struct measured_pair {
  const planned_pair* plan = nullptr;
  std::optional<measured_side> a;
  std::optional<measured_side> b;
  std::string earlier_failure;  // that didn't come again
};

// The verdicts, in no order.
std::vector<diff_row> judge_pairs(const std::map<cell_name, measured_pair>& pairs,
                                  const comparison_settings& settings);

}  // namespace gpusweep
