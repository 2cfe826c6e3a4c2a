#pragma once

#include <span>

#include "experiment/yaml/yaml_node.hpp"
#include "model/measure_settings.hpp"
#include "model/own_program.hpp"

namespace gpusweep {

struct command_section {
  manifest_ptr plugin;  // with the program, its parameters and its metrics
  measure_settings defaults;
  std::vector<std::string> warnings;
};

// For a run that is resumed, `stored_files` has the files that it began with.
command_section read_command(const yaml::node& section, const manifest& plugin,
                             const std::vector<kernel_file>* stored_files);

// The plugin with the section's parameters and metrics, which needs none of the files.
manifest with_command_names(const yaml::node& section, manifest plugin);

// Each cell must have a value for every {name}, and its `results` must lie in the private copy.
void check_command_cells(const yaml::node& section, const manifest& plugin,
                         std::span<const cell> cells);

}  // namespace gpusweep
