#pragma once

#include "base/git/git_repository.hpp"
#include "engine/inputs/build_targets.hpp"
#include "engine/inputs/writing_signs.hpp"

namespace gpusweep {

// What the repository's files say of one another. A file can only make what it names, with the help
// of what it names, so no more of its meaning is read than that. Paths are relative to the root.
class generators {
 public:
  using path_set = std::set<std::string>;

  // The `changed` files count as tracked, even if they are gone.
  generators(const git_repository& repository, const path_set& changed);

  // The files that name an ignored product or are called like it, and all that those name in turn.
  // A product outside the repository has its whole path, and must be named.
  // A cell's `own` files name it because they use it, so among them only a build script counts.
  [[nodiscard]] std::map<std::string, std::string> products_by_source(const ignored_files& products,
                                                                      const path_set& own);

  // The files that say that they make one of the products, and those that they name for that.
  // Unlike above, a cell's `own` files are among them. Its code is so only where the saying is
  // plain.
  [[nodiscard]] std::map<std::string, std::string> products_by_stated_source(
      const ignored_files& products, const path_set& own);

  const build_targets& targets();

  // The tracked files whose path is that, or ends with a slash and that.
  [[nodiscard]] std::vector<std::string> tracked_as(const std::string& tail) const;

 private:
  [[nodiscard]] std::vector<std::string> called(const std::string& name) const;
  [[nodiscard]] path_set names_of_programs(const path_set& left_out) const;
  [[nodiscard]] path_set files_behind(const std::string& maker, const writing_signs& signs);
  std::map<std::string, std::string> files_naming(const ignored_files& products);
  const path_set& names_in(const std::string& file);

  std::filesystem::path root_;
  std::multimap<std::string, std::string> by_bare_name_;
  std::map<std::string, path_set> names_;
  std::optional<build_targets> targets_;
};

}  // namespace gpusweep
