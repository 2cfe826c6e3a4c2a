#pragma once

#include <vector>

#include "cli/command.hpp"
#include "experiment/experiment_file.hpp"

// PATH, --set and --only, which several commands share.

namespace gpusweep {

// PATH alone.
option path_option();
std::vector<experiment> named_experiments(workspace& here, const arguments& given);

// All three.
std::vector<option> experiment_options();

std::vector<experiment> chosen_experiments(workspace& here, const arguments& given);

// The shipped experiments, which a PATH may name where there is no such file.
std::vector<std::string> study_names();

}  // namespace gpusweep
