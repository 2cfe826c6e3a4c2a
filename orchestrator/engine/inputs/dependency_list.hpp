#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <set>
#include <string>

namespace gpusweep {

// A lock file or a manifest of a package manager, such as requirements.txt.
bool is_dependency_list(const std::filesystem::path& file);

// The packages about which two versions of such a file differ.
class dependency_list {
 public:
  dependency_list(const std::filesystem::path& file, const std::array<std::string, 2>& texts);

  // One of them to which some of these files belong. Their paths are absolute. A Python package's
  // modules may have any name, and only its installation tells them. If that is on another machine,
  // a list that the experiment names is taken to be about them.
  [[nodiscard]] std::optional<std::string> changed_among(const std::set<std::string>& files,
                                                         bool is_listed) const;

 private:
  [[nodiscard]] std::optional<std::string> provider_of(const std::set<std::string>& modules,
                                                       const std::filesystem::path& packages) const;

  std::set<std::string> names_;
  bool is_native_;  // its packages may be libraries, headers and programs
};

}  // namespace gpusweep
