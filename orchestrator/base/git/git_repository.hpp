#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

// Reading a repository's past. Nothing here writes to the repository or to its working tree.

namespace gpusweep {

struct git_commit {
  std::string hash;
  std::string subject;

  // 1a2b3c4 "Unroll the inner loop"
  [[nodiscard]] std::string title() const;
};

// A commit on a line of descent, as it differs from the commit before it on that line.
struct git_step {
  std::string hash;
  std::vector<std::string> other_parents;
  std::vector<std::string> paths;  // an empty one stands for a name that git had to quote
};

// A line "Key: value" at the end of a commit's message.
struct git_trailer {
  std::string commit;
  std::string parent;  // the first; empty if the clone lacks it
  std::string value;
};

// Files that git ignores, each with the outermost ignored directory that holds it, or with itself.
using ignored_files = std::map<std::string, std::string>;

// Its calls throw environment_error if git fails.
class git_repository {
 public:
  // The one that holds `file`. Throws input_error if there is none.
  explicit git_repository(const std::filesystem::path& file);

  [[nodiscard]] const std::filesystem::path& root() const { return root_; }

  // Any revision that the user may type. Throws input_error.
  [[nodiscard]] git_commit commit_named(const std::string& revision) const;

  // The hash of a tree without files, which every repository knows.
  [[nodiscard]] std::string empty_tree() const;

  // From just after `ancestor` up to `descendant`, along first parents where they lead there.
  // Throws input_error if the one doesn't descend from the other.
  [[nodiscard]] std::vector<git_step> line(const std::string& ancestor,
                                           const std::string& descendant) const;

  // One for each commit that `b` has and `a` lacks, oldest first. Its value is empty unless the
  // commit has that key, in any letter case.
  [[nodiscard]] std::vector<git_trailer> trailers(const std::string& key, const std::string& a,
                                                  const std::string& b) const;

  [[nodiscard]] std::optional<std::string> merge_base(const std::string& a,
                                                      const std::string& b) const;

  // The working tree's files of that name, less the ignored ones, relative to the root.
  [[nodiscard]] std::vector<std::string> files_called(const std::string& name) const;

  // Those of the working tree's files that git ignores. All are relative to the root.
  [[nodiscard]] ignored_files ignored_among(const std::set<std::string>& paths) const;

  // The tracked files that differ between two commits. An empty `b` is the working tree.
  [[nodiscard]] std::vector<std::string> changed_paths(const std::string& a,
                                                       const std::string& b) const;

 private:
  [[nodiscard]] std::string shallow_advice() const;

  std::filesystem::path root_;
};

}  // namespace gpusweep
