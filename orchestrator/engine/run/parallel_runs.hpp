#pragma once

#include <chrono>
#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "engine/run/active_run.hpp"
#include "engine/run/scheduler.hpp"
#include "engine/workspace.hpp"

namespace gpusweep {

struct run_options {
  std::optional<std::chrono::nanoseconds> wait;  // for a queue or a busy device; else for ever
  bool deploy = false;                           // where the deployment is missing or stale
  bool store_failures = false;                   // even of a target that answers, but can't measure
  bool deploys_own_plugins = false;              // a run's own, rather than all that are known
};

struct run_outcome {
  std::string target;
  std::int64_t id = 0;  // 0 if nothing was stored
  bool complete = false;
  std::string trouble;  // a complete run may have some too, if `after` failed
  bool failed_to_build = false;
};

// Runs on several targets, side by side. A target that can't be used costs only its own run.
class parallel_runs {
 public:
  parallel_runs(workspace& here, shared_database& store, run_options options = {})
      : here_(&here), store_(&store), options_(options) {}

  // One run, or of a sweep one for each of a Slurm target's jobs.
  void add(const target& where, const run_info& run, const std::vector<experiment>& experiments,
           const scheduler_maker& make_scheduler = make_sweep_scheduler);

  void resume(const target& where, run_record stored,
              const scheduler_maker& make_scheduler = make_sweep_scheduler);

  // In the order of adding. After Ctrl-C every run is closed before this throws.
  std::vector<run_outcome> run();

 private:
  void measure(active_run& one, const installation& programs);
  run_outcome attempt(active_run& one, const installation& programs);

  workspace* here_;
  shared_database* store_;
  run_options options_;
  progress_bar progress_;
  std::deque<active_run> runs_;
};

}  // namespace gpusweep
