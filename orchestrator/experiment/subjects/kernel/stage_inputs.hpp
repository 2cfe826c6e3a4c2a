#pragma once

#include "experiment/kernel_files.hpp"
#include "kernel_spec/definition.hpp"

namespace gpusweep {

// What the build of one entry of `kernels:` reads, as far as it travels.
struct stage_inputs {
  std::set<std::string> paths;
  std::set<std::string> linked;  // those of them that the linker reads
  std::vector<sdk::carried_path> carried;
  std::string unlisted;  // these two as in own_kernel
  std::string shared_libraries;
};

// Follows the source's includes, the options and the compiler's variables. A path in an option
// travels if it is relative or lies in the repository, and any other is the target's own. Throws an
// input_error without a position, and std::invalid_argument for a faulty option.
stage_inputs find_inputs(const sdk::stage_definition& stage, kernel_files& files);

}  // namespace gpusweep
