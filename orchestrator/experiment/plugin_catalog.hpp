#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "model/manifest.hpp"

namespace gpusweep {

// The plugins under some search paths. A plugin is a directory with a plugin.yaml; a search path is
// such a directory or holds several. Of two plugins with one name, the first found counts.
class plugin_catalog {
 public:
  explicit plugin_catalog(const std::vector<std::filesystem::path>& search_paths);

  [[nodiscard]] const std::vector<manifest_ptr>& all() const { return plugins_; }

  // Null if there is none.
  [[nodiscard]] manifest_ptr find(std::string_view name) const;

  // Throws an input_error without a position.
  [[nodiscard]] manifest_ptr named(std::string_view name) const;

 private:
  void add(const std::filesystem::path& directory);

  std::vector<manifest_ptr> plugins_;
};

}  // namespace gpusweep
