#pragma once

#include <optional>
#include <string>
#include <vector>

#include "experiment/experiment_file.hpp"

namespace gpusweep {

// Each text stands once, however many cells it concerns.
struct trial_build {
  int architecture = 0;
  std::size_t programs = 0;
  std::vector<std::string> errors;
  std::vector<std::string> notes;  // warnings, and what such a device can't do
};

// Compiles an experiment's own kernels on this machine, or some examples of a search's, and runs
// none. Throws environment_error for want of a compiler.
trial_build build_own_kernels(const experiment& planned, std::optional<int> architecture);

}  // namespace gpusweep
