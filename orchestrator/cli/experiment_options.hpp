#pragma once

#include <vector>

#include "cli/command.hpp"
#include "experiment/experiment_file.hpp"

// PATH, --set and --only, which `plan` and `run` share.

namespace gpusweep {

std::vector<option> experiment_options();

std::vector<experiment> chosen_experiments(context& shared, const arguments& given);

}  // namespace gpusweep
