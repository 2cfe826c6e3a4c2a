#pragma once

#include <string>
#include <vector>

#include "experiment/yaml/yaml_node.hpp"

namespace gpusweep {

// In a list, 65,536 is two values. These warn where it was probably meant as one.

std::vector<std::string> warn_of_grouped_numbers(const yaml::node& matrix);
// For `key=value` on the command line.
std::vector<std::string> warn_of_grouped_numbers(const std::string& assignment);

}  // namespace gpusweep
