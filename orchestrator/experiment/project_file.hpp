#pragma once

#include <chrono>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/target.hpp"

namespace gpusweep {

struct nightly_settings {
  std::vector<std::string> targets;  // empty for all that the file lists
  bool pull = false;
  bool deploy = false;
  std::filesystem::path reports = "reports";
  std::chrono::nanoseconds wait = std::chrono::hours(4);       // for a busy device, or in a queue
  std::chrono::nanoseconds bisect = std::chrono::minutes(30);  // for each run with regressions
  std::string on_regression;
};

// A gpusweep.yaml. Its paths are resolved against its own directory.
struct project {
  std::filesystem::path directory;  // empty if there is no such file
  std::optional<std::filesystem::path> database;
  std::vector<std::filesystem::path> experiments;
  std::vector<std::filesystem::path> plugin_paths;
  std::map<std::string, target> targets;
  nightly_settings nightly;

  // Also knows `local` and `cpu`.
  [[nodiscard]] target target_named(const std::string& name) const;

  // Each once, in the order of the names.
  [[nodiscard]] std::vector<target> targets_named(const std::vector<std::string>& names) const;

  // Of the targets that the file lists.
  [[nodiscard]] std::vector<std::string> target_names() const;
};

project parse_project(const std::string& bytes, const std::filesystem::path& file);

// The nearest gpusweep.yaml at or above `directory`, or an empty project.
project find_project(const std::filesystem::path& directory);

// The name under which a target's runs are stored: `local` is HOSTNAME, and `cpu` HOSTNAME-cpu.
std::string stored_target_name(const std::string& name);

}  // namespace gpusweep
