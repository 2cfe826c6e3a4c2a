#pragma once

#include <vector>

#include "cli/command.hpp"
#include "experiment/experiment_file.hpp"

// The options that the commands share which take experiments.

namespace gpusweep {

// PATH alone.
option path_option();
std::vector<std::filesystem::path> named_paths(const arguments& given);
std::vector<experiment> named_experiments(workspace& here, const arguments& given);

// All three.
std::vector<option> experiment_options();

// With --set, but not yet --only.
std::vector<experiment> experiments_as_set(workspace& here, const arguments& given);

// With --only too, and with the targets' stored winners as the cells of those that have `tune:`.
std::vector<experiment> experiments_to_measure(workspace& here, const arguments& given);

// Likewise, and only the one that --experiment names, if it is given.
std::vector<experiment> experiments_of_that_name(workspace& here, const arguments& given);

option targets_option();
std::vector<target> chosen_targets(workspace& here, const arguments& given);

target chosen_target(workspace& here, const arguments& given);  // where --target doesn't repeat
std::optional<std::int64_t> chosen_seed(const arguments& given);
std::string chosen_label(const arguments& given);

// A new run, with its --label and --seed.
run_info chosen_run(workspace& here, const std::vector<experiment>& experiments,
                    const arguments& given);

// Throws "MODE takes no NAME" for the first of the names that is given.
void refuse_beside(const arguments& given, std::string_view mode,
                   std::initializer_list<const char*> names);

// The run that --resume names. Repeating the PATH and --target that began it is harmless, but
// others are refused.
run_record run_to_resume(workspace& here, const arguments& given);

// The shipped experiments, which a PATH may name where there is no such file.
std::vector<std::string> study_names();

}  // namespace gpusweep
