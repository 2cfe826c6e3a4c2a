#pragma once

#include <filesystem>

#include "experiment/yaml/yaml_node.hpp"
#include "model/target.hpp"

namespace gpusweep {

// Adds what an entry of gpusweep.yaml's `targets:` says to `read`. `home` is that file's directory.
target read_target(const yaml::node& source, target read, const std::filesystem::path& home);

}  // namespace gpusweep
