#pragma once

#include "experiment/kernel_files.hpp"
#include "experiment/kernel_parameters.hpp"
#include "kernel_spec/definition.hpp"

namespace gpusweep {

// An entry of `kernels:` that has a `source`.
struct kernel_stage {
  sdk::stage_definition definition;
  name_set used;  // by its expressions, types and function
  std::set<std::string> paths;
};

kernel_stage read_stage(const std::string& name, const yaml::fields& entry,
                        const kernel_parameters& declared, kernel_files& files);

}  // namespace gpusweep
