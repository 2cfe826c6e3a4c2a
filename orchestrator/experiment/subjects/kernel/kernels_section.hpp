#pragma once

#include <map>
#include <string>
#include <vector>

#include "experiment/subjects/kernel/kernel_stage.hpp"

namespace gpusweep {

// An entry of `kernels:` with its sequence and its check resolved.
struct defined_kernel {
  yaml::node_ptr key;
  sdk::kernel_definition definition;
  std::vector<kernel_file> files;
  name_set used;
  name_set evaluated;           // those of them that it doesn't merely declare
  std::string unlisted_inputs;  // these two as in own_kernel
  std::string shared_libraries;
};

struct kernels_section {
  manifest_ptr plugin;  // with the kernels and their parameters
  std::map<std::string, defined_kernel> kernels;

  // Each once, sorted by path.
  [[nodiscard]] std::vector<kernel_file> files() const;
};

kernels_section read_kernels(const yaml::node& section, const manifest& plugin, kernel_files files);

// The parameters alone, which needs none of the files.
std::vector<parameter> read_own_parameters(const yaml::node& section);

}  // namespace gpusweep
