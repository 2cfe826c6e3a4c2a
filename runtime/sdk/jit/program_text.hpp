#pragma once

#include <string>
#include <vector>

#include "kernel_spec/stage_scope.hpp"
#include "sdk/workload/wrapper.hpp"

namespace gpusweep {
namespace sdk {

// One translation unit around a user's sources. Paths are relative to the experiment's file.
struct program_text {
  std::string main;
  std::string function;  // the kernel to launch, as C++ names it
  std::vector<file_definition> sources;
  text_list include_dirs;
  text_list options;
};

// The array in which a plain program describes its kernel's parameters.
const char* const signature_symbol = "gpusweep_signature";

// The own kernel as it was written.
program_text plain_program(const kernel_definition& kernel, const stage_definition& stage,
                           const cell_scope& cell);

// A kernel that runs the stages in turn. It takes a `control`, if fused the `cleared_outputs`, and
// for each stage its grid as a uint3 if the wrapper loops, and its arguments. Throws `unsupported`.
program_text wrapped_program(const kernel_definition& kernel,
                             const std::vector<stage_definition>& stages, const cell_scope& cell,
                             wrapper which);

}  // namespace sdk
}  // namespace gpusweep
