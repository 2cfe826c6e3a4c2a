#pragma once

#include <map>
#include <set>

#include "base/git/git_repository.hpp"
#include "base/system/files.hpp"

namespace gpusweep {

// A scratch directory with the files of one commit at a time, taken from git's objects. All paths
// are relative to its root.
class git_checkout {
 public:
  explicit git_checkout(const git_repository& repository);

  [[nodiscard]] std::filesystem::path root() const;

  // Rewrites only the files that differ. LFS files stay pointers. A file that a partial clone lacks
  // is empty until it is fetched.
  void switch_to(const std::string& hash);

  // Fetches those that `is_wanted` picks. Gives whether there were any.
  bool fetch(const std::function<bool(const std::string&)>& is_wanted);

  // Copies these files, which git ignores, from the working tree, and makes these directories.
  void lend(const ignored_files& ignored, const std::set<std::string>& directories);

  // Sorted.
  [[nodiscard]] std::vector<std::string> tracked_files() const;

  // Those that are left empty, because this clone lacks their commit.
  [[nodiscard]] const std::vector<std::string>& missing_submodules() const { return missing_; }

 private:
  void fill(const std::filesystem::path& module, const std::string& hash);
  bool find_store(const std::filesystem::path& parent, const std::string& path,
                  const std::string& hash);
  [[nodiscard]] std::filesystem::path index_of(const std::filesystem::path& module) const;
  void fill_partly(const std::string& hash);
  void write_out(const std::vector<std::string>& paths) const;
  std::vector<std::string> ask(const std::filesystem::path& module,
                               std::vector<std::string> command, const std::string& input = "",
                               char separator = '\n') const;

  std::filesystem::path source_;
  std::string promisor_;  // the remote of a partial clone
  scratch_directory scratch_{"gpusweep-commit-"};
  std::map<std::filesystem::path, std::filesystem::path> modules_;  // each with its git directory
  std::vector<std::string> missing_;
  std::map<std::string, std::string> unfetched_;  // each path's object
};

}  // namespace gpusweep
