#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/system/program.hpp"

// Starting git, and reading what it says.

namespace gpusweep {

// A hook's GIT_DIR and the like would send every git that this process starts, also a build's, to
// the hook's repository. Call it before there are threads.
void forget_git_location();

// The nearest directory at or above this one that has a `.git`. It doesn't start git.
std::optional<std::filesystem::path> repository_of(std::filesystem::path directory);

// Git writes nothing to the repository, and runs none of its hooks. Throws environment_error if git
// can't start.
program_result ask_git(const std::filesystem::path& directory, std::vector<std::string> command,
                       const std::string& input = "",
                       const std::map<std::string, std::string>& env = {});

// Git refuses a repository that another user owns, unless `safe.directory` lists it.
bool is_distrusted(const program_result& answer);
std::string distrust_of(const std::filesystem::path& repository);

// The answer's records, less the empty ones. Throws environment_error if git failed.
std::vector<std::string> lines_of(const program_result& answer, char separator = '\n');

}  // namespace gpusweep
