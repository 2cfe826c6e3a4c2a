#pragma once

#include <algorithm>
#include <filesystem>
#include <set>
#include <string>

// Paths by their text alone. Nothing here follows a link, or looks at a file.

namespace gpusweep {

// Without `.` and `..` where it can do without, and without a last slash.
inline std::filesystem::path normal_path(const std::filesystem::path& path) {
  const std::filesystem::path normal = path.lexically_normal();
  return normal.has_filename() ? normal : normal.parent_path();
}

// Whether it is the directory, or lies in it. Both are normal.
inline bool is_within(const std::filesystem::path& path, const std::filesystem::path& directory) {
  return std::ranges::mismatch(directory, path).in1 == directory.end();
}

// Likewise for any of them. "." holds every relative path.
template <class Path>
bool is_within_any(std::filesystem::path path, const std::set<Path>& directories) {
  for (; path.has_relative_path(); path = path.parent_path()) {
    if (directories.contains(path.native())) return true;
  }
  return directories.contains(path.empty() ? "." : path.native());
}

// Whether one of the paths lies in the directory, and isn't the directory itself.
inline bool holds_below(const std::string& directory, const std::set<std::string>& paths) {
  const auto next = paths.lower_bound(directory + '/');
  return next != paths.end() && next->starts_with(directory + '/');
}

}  // namespace gpusweep
