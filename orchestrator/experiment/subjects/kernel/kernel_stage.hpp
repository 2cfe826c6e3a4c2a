#pragma once

#include "experiment/subjects/kernel/kernel_parameters.hpp"
#include "experiment/subjects/kernel/stage_inputs.hpp"
#include "kernel_spec/definition.hpp"

namespace gpusweep {

// An entry of `kernels:` that has a `source`.
struct kernel_stage {
  sdk::stage_definition definition;
  name_set used;                // by its expressions, types and function
  std::set<std::string> paths;  // of its data
  stage_inputs inputs;
};

// `file_names_build` is whether any entry of the file names_real_build().
kernel_stage read_stage(const std::string& name, const yaml::fields& entry, bool file_names_build,
                        const kernel_parameters& declared, kernel_files& files);

}  // namespace gpusweep
