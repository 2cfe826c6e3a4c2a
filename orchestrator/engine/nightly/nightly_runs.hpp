#pragma once

#include <vector>

#include "analysis/history/night.hpp"
#include "engine/run/parallel_runs.hpp"

namespace gpusweep {

// Measures the experiments on the targets, judges each run against its history, repeats the
// suspects, seeks the causes, and stores what it found. Runs and troubles are added to `tonight` as
// they are known.
void measure_and_judge(workspace& here, const run_options& options,
                       const std::vector<target>& targets,
                       const std::vector<experiment>& experiments, const run_info& run,
                       night& tonight);

}  // namespace gpusweep
