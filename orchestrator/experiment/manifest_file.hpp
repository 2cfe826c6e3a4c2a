#pragma once

#include <string>

#include "experiment/yaml/yaml_node.hpp"
#include "model/manifest.hpp"

namespace gpusweep {

// Reads a plugin.yaml. `file` is the name that errors give.
manifest parse_manifest(const std::string& text, const std::string& file);

// A parameter that stands alone: it has no conditions, and the cell's scope.
parameter read_parameter(const yaml::node& key, const yaml::node& value);

}  // namespace gpusweep
