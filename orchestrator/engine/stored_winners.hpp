#pragma once

#include "engine/workspace.hpp"
#include "experiment/experiment_file.hpp"

namespace gpusweep {

// Gives each experiment that has `tune:` the stored winners of these targets as its cells. It warns
// of those that are missing, and drops an experiment that has none. Throws input_error if that
// leaves nothing to measure.
void use_winners(workspace& here, std::vector<experiment>& experiments,
                 const std::vector<target>& targets);

// Without the cells that are only other targets' winners.
std::vector<experiment> as_on_target(std::vector<experiment> experiments, const std::string& name);

}  // namespace gpusweep
