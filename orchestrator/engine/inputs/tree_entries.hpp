#pragma once

#include "engine/versions/versions.hpp"

namespace gpusweep {

// The files and directories that only one of two versions has. Paths are relative to the
// repository, and experiments and gpusweep's own files are left out.
class tree_entries {
 public:
  tree_entries(const versions& sources, const version& a, const version& b);

  // New files that git wasn't told of yet: code, and what lies in a tracked folder.
  [[nodiscard]] const std::set<std::string>& untracked() const { return untracked_; }

  [[nodiscard]] bool is_one_sided(const std::string& path) const {
    return one_sided_.contains(path);
  }

  // Whether `b` has it, and git doesn't ignore it.
  [[nodiscard]] bool is_of_b(const std::string& path) const { return of_b_.contains(path); }

  // One of them in that directory, or nothing.
  [[nodiscard]] std::string one_sided_in(const std::filesystem::path& directory,
                                         bool only_removed) const;

 private:
  std::set<std::string> untracked_;
  std::set<std::string> of_b_;
  std::map<std::string, side> one_sided_;  // with the side that has it
};

}  // namespace gpusweep
