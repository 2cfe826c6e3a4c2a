#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/target.hpp"

namespace gpusweep {

// A gpusweep.yaml. Its paths are resolved against its own directory.
struct project {
  std::optional<std::filesystem::path> database;
  std::vector<std::filesystem::path> experiments;
  std::vector<std::filesystem::path> plugin_paths;
  std::map<std::string, target> targets;

  // Targets that use a key which this build can't honour, each with the error to give if it is
  // used.
  std::map<std::string, std::string> unusable_targets;

  // Also knows `local` and `cpu`.
  [[nodiscard]] target target_named(const std::string& name) const;
};

project parse_project(const std::string& bytes, const std::filesystem::path& file);

// The nearest gpusweep.yaml at or above `directory`, or an empty project.
project find_project(const std::filesystem::path& directory);

// The name under which a target's runs are stored: `local` is HOSTNAME, and `cpu` HOSTNAME-cpu.
std::string stored_target_name(const std::string& name);

}  // namespace gpusweep
