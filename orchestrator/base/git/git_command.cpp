#include "base/git/git_command.hpp"

#include <fmt/format.h>
#include <cstdlib>

#include "base/error.hpp"
#include "base/text.hpp"

namespace gpusweep {

namespace fs = std::filesystem;

void forget_git_location() {
  for (const char* name :
       {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX",
        "GIT_IMPLICIT_WORK_TREE", "GIT_OBJECT_DIRECTORY", "GIT_QUARANTINE_PATH"})
    unsetenv(name);  // NOLINT(concurrency-mt-unsafe)
}

std::optional<fs::path> repository_of(fs::path directory) {
  for (std::error_code unreadable; !fs::exists(directory / ".git", unreadable);
       directory = directory.parent_path()) {
    if (directory == directory.root_path()) return std::nullopt;
  }
  return directory;
}

program_result ask_git(const fs::path& directory, std::vector<std::string> command,
                       const std::string& input, const std::map<std::string, std::string>& env) {
  for (const char* setting :
       {"core.fsmonitor=false", "core.splitIndex=false", "core.sparseCheckout=false",
        "core.hooksPath=/dev/null", "core.quotePath=false", "submodule.recurse=false"})
    command.insert(command.begin(), {"-c", setting});
  command.insert(command.begin(), {"git", "--no-optional-locks", "-C", directory});
  return run_program(command, std::chrono::minutes(10), input, env);
}

bool is_distrusted(const program_result& answer) {
  return answer.failure.find("safe.directory") != std::string::npos;
}

std::string distrust_of(const fs::path& repository) {
  return fmt::format(
      "another user owns the repository {0}, so git won't read it. If you trust it, run `git "
      "config --global --add safe.directory {0}`",
      repository.string());
}

std::vector<std::string> lines_of(const program_result& answer, char separator) {
  if (!answer.failure.empty()) throw environment_error("git " + answer.failure);
  std::vector<std::string> lines = split(answer.output, separator);
  std::erase(lines, "");
  return lines;
}

}  // namespace gpusweep
