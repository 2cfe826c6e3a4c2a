#pragma once

#include "experiment/subjects/program/own_program.hpp"
#include "experiment/yaml/yaml_node.hpp"

// The parameters and the metrics that a `command:` section adds to its plugin's.
namespace gpusweep {

void add_program_parameters(const yaml::fields& section, manifest& plugin);

// Also drops the plugin's metrics that the section doesn't ask for, and settles which decide.
// `tune` is the file's section, or null.
std::vector<own_program::printed_metric> add_program_metrics(const yaml::fields& section,
                                                             const yaml::node* tune,
                                                             manifest& plugin,
                                                             std::vector<std::string>& warnings);

}  // namespace gpusweep
