#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

// The state of a working tree.

namespace gpusweep {

// `unknown`: the clone doesn't show which branch is the default one.
enum class branch_role : std::uint8_t { main, side, unknown };

struct git_position {
  std::string commit;
  std::string branch;  // a detached HEAD has the one that holds it, or else "HEAD"
  branch_role role = branch_role::unknown;
  bool is_distrusted = false;  // git reads nothing of it but commits and refs
};

// Of the repository that holds `directory`, if it has a commit and git is installed.
std::optional<git_position> read_git_position(const std::filesystem::path& directory);

// Such as `main` or `origin/main`, but not `main^0` or its commit's hash.
bool names_default_branch(const std::filesystem::path& directory, const std::string& revision);

// What a run reads. All paths are absolute.
struct git_inputs {
  std::set<std::filesystem::path> experiments;  // must be tracked
  std::set<std::filesystem::path> files;        // may be ignored
  std::set<std::filesystem::path> directories;  // have changed if they have lost a file
  bool is_whole = true;                         // otherwise any tracked file may matter
};

// Whether the inputs differ from the commit that the repository of `directory` has checked out.
bool differs_from_commit(const std::filesystem::path& directory, const git_inputs& inputs);

// The files and directories below `directory` that git ignores, without what those hold. It is
// just `directory` if git ignores that. Throws environment_error if git can't tell.
std::set<std::filesystem::path> ignored_below(const std::filesystem::path& directory);

// A scratch copy of a commit has only this in its `.git`. It lists the ignored files that the copy
// was lent, each with a NUL after it.
inline constexpr const char* list_of_lent_files = ".git/gpusweep-lent";

// How some commits stand to one other. It says nothing of those that the clone lacks.
struct git_ancestry {
  std::map<std::string, std::size_t> steps_back;  // along first parents
  std::set<std::string> strangers;                // certainly no ancestors
};
git_ancestry ancestry_of(const std::filesystem::path& directory, const std::string& commit,
                         const std::set<std::string>& others);

bool has_commit(const std::filesystem::path& directory, const std::string& commit);

// Fast-forwards the repository that holds `directory`, with its submodules, and never prompts.
// Throws environment_error. If those or `check` then fail, the repository goes back to where it
// was. It does nothing, and gives false, on a detached HEAD, where someone else has chosen the
// commit.
bool pull(const std::filesystem::path& directory, const std::function<void()>& check);

}  // namespace gpusweep
