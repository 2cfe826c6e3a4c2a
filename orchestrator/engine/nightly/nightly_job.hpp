#pragma once

#include <functional>

#include "analysis/history/night.hpp"
#include "engine/workspace.hpp"
#include "experiment/experiment_file.hpp"

namespace gpusweep {

// What is empty or false here is left to gpusweep.yaml.
struct nightly_request {
  std::function<std::vector<experiment>()> load_experiments;  // called after the pull
  std::vector<std::string> targets;
  std::string label;
  std::filesystem::path reports;
  bool pull = false;
  bool deploy = false;
};

// Pulls, measures, judges, writes the reports and calls `on_regression`. It throws only on Ctrl-C,
// or if another job has the database. Any other fault is among the night's troubles, and so reaches
// the team, who would not read an unattended job's errors.
night run_nightly_job(workspace& here, const nightly_request& asked);

}  // namespace gpusweep
