#pragma once

#include "experiment/kernel_files.hpp"
#include "kernel_spec/definition.hpp"

namespace gpusweep {

constexpr const char* compile_commands_name = "compile_commands.json";

// How the project's own build compiles a stage's source.
struct real_build {
  std::vector<std::string> options;  // as entries of `options`, with paths from the experiment
  std::set<std::string> paths;       // compile_commands.json, and the options files that it names
};

// Whether an entry's key `compile_commands` names a build's folder.
bool names_real_build(const yaml::fields& entry);

// Follows that key, or the variable GPUSWEEP_COMPILE_COMMANDS. In a file that names a build, an
// entry without the key takes none. What the stage's own `options` and `defines` set is left out.
// Fails at the key, or else at `source`.
real_build read_real_build(const yaml::fields& entry, bool file_names_build,
                           const sdk::stage_definition& stage, kernel_files& files);

}  // namespace gpusweep
