#pragma once

#include <string>
#include <vector>

#include "experiment/experiment_file.hpp"

// The command line's changes to what the files say.
namespace gpusweep {

// `--set key=value`: replaces that axis in each experiment whose plugin has the parameter.
void apply_set(std::vector<experiment>& experiments, const std::vector<std::string>& assignments);

// `--only key=value`: keeps the cells that match, and the experiments that still have any.
void apply_only(std::vector<experiment>& experiments, const std::vector<std::string>& assignments);

}  // namespace gpusweep
