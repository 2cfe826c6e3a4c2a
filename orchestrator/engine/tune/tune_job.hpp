#pragma once

#include "engine/run/parallel_runs.hpp"

namespace gpusweep {

struct tune_request {
  std::optional<tuning_budget> budget;  // instead of each experiment's own
  bool is_cold = false;                 // learns nothing from the database
};

struct tune_result {
  std::vector<std::pair<std::string, search_record>> searches;  // each with its target
  std::vector<experiment> experiments;  // as their files are today; none for a resumed search
  bool had_trouble = false;
  bool was_interrupted = false;  // by Ctrl-C; the searches then hold the best so far

  [[nodiscard]] exit_status status() const;
};

// Seeks the winners of experiments that have `tune:`, on all the targets at once.
tune_result tune(workspace& here, const std::vector<target>& targets,
                 std::vector<experiment> experiments, run_info run, const tune_request& asked);

// Goes on with a stored run's searches, and with the other Slurm jobs that shared them. A budget
// counts what was spent before.
tune_result resume_tuning(workspace& here, std::int64_t run, const tune_request& asked);

}  // namespace gpusweep
