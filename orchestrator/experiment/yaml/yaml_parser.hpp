#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "experiment/yaml/yaml_node.hpp"

namespace gpusweep::yaml {

inline constexpr std::size_t most_bytes = std::size_t{256} * 1024;
inline constexpr std::size_t most_levels = 64;
inline constexpr std::size_t most_nodes = 1'000'000;  // after aliases

// A file's bytes. A file over the size limit is refused without being read.
std::string read_file(const std::filesystem::path& path);

// The documents that aren't empty. `file` is the name that errors give.
std::vector<node_ptr> parse(const std::string& bytes, const std::string& file);

}  // namespace gpusweep::yaml
