#pragma once

#include <array>
#include <functional>

#include "base/git_repository.hpp"

namespace gpusweep {

// Finds the changed files that evidently produce a file which git ignores. Such a file names the
// product, or a tracked makefile or script ties the two. Paths are relative to the repository.
class generators {
 public:
  // Gives a changed file in both versions.
  using text_reader = std::function<std::array<std::string, 2>(const std::string& file)>;

  generators(const git_repository& repository, std::set<std::string> changed, text_reader texts_of);

  struct link {
    std::string product;
    std::string source;
  };

  // A cell's `own` files may name a product merely because they use it.
  [[nodiscard]] std::optional<link> changed_behind(const ignored_files& products,
                                                   const std::set<std::string>& own) const;

  // The tracked files whose path is that, or ends with a slash and that.
  [[nodiscard]] std::vector<std::string> tracked_as(const std::string& tail) const;

  [[nodiscard]] bool has_changed(const std::string& file) const { return changed_.contains(file); }
  [[nodiscard]] std::array<std::string, 2> texts_of(const std::string& file) const {
    return texts_of_(file);
  }

 private:
  std::filesystem::path root_;
  std::set<std::string> changed_;
  text_reader texts_of_;
  std::multimap<std::string, std::string> by_name_;  // all tracked files
};

}  // namespace gpusweep
