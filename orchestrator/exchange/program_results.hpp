#pragma once

#include <string>

#include "model/results/round_outcome.hpp"

namespace gpusweep {

// Replaces the `results` files that a program's round has attached with their figures: each metric
// of each benchmark becomes METRIC:BENCHMARK. A file that `import` would refuse makes the outcome
// an `error`, in whose detail it is called `file_name`.
void read_program_results(round_outcome& outcome, const std::string& file_name);

}  // namespace gpusweep
