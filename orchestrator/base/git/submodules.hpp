#pragma once

#include <filesystem>
#include <functional>
#include <set>
#include <string>
#include <vector>

// Git leaves a submodule as it is when a pull or a checkout adds, moves or removes it.

namespace gpusweep {

// Those that the index records, at any depth, relative to the root. There are none if git can't
// read the repository.
struct submodules {
  explicit submodules(const std::filesystem::path& root);

  std::set<std::string> present;  // checked out
  std::set<std::string> stale;    // among those, at another commit than the recorded one
  std::set<std::string> absent;
};

// What is wrong with one that is stale or absent, and the remedy.
std::string staleness_of(const std::string& submodule);

// The files and submodules that the index has in another version than the commit.
std::set<std::string> recorded_changes(const std::filesystem::path& root,
                                       const std::string& commit);

// Brings them to what the index now records. One that was absent `before` stays so. `git` runs a
// command that may fetch, in a folder. Throws environment_error, and loses no edit or commit.
using git_runner = std::function<void(const std::filesystem::path&, std::vector<std::string>)>;
void update_submodules(const std::filesystem::path& root, const submodules& before,
                       const git_runner& git);

}  // namespace gpusweep
