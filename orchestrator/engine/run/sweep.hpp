#pragma once

#include "engine/run/parallel_runs.hpp"

namespace gpusweep {

struct sweep_result {
  std::vector<run_record> runs;  // those that are complete, with their rounds
  exit_status status = exit_status::ok;
};

// Measures the experiments on all the targets at once, and stores a run for each.
sweep_result sweep(workspace& here, const std::vector<target>& targets,
                   const std::vector<experiment>& experiments, const run_info& run,
                   const scheduler_maker& make_scheduler = make_sweep_scheduler);

// Measures what a stored run still lacks.
sweep_result resume_sweep(workspace& here, run_record stored);

}  // namespace gpusweep
