#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "analysis/judge/diff.hpp"

namespace gpusweep {

// One of the two values of an axis that are compared inside a run.
using cell_test = std::function<bool(const cell_identity&)>;

// Pairs each cell that passes `is_a` with those of its experiment that pass `is_b` and agree with
// it in every other parameter that both have. So `launch` meets `persistent` under each `poll`.
// `varied` are the parameters that the tests look at. Keys are of what a pair has in common.
std::vector<cell_pair> pair_cells(const run_record& run, const std::set<std::string>& varied,
                                  const cell_test& is_a, const cell_test& is_b);

}  // namespace gpusweep
