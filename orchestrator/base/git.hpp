#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace gpusweep {

struct git_state {
  std::string commit;
  bool dirty = false;  // a tracked file has changed, or one of `files` isn't tracked
};

// Of the repository that holds the first of `files`, if there is one and git is installed.
std::optional<git_state> read_git_state(const std::vector<std::filesystem::path>& files);

// Fast-forwards the repository that holds `directory`, and never prompts. Throws environment_error.
// If `check` then throws input_error, the repository goes back to where it was.
void pull(const std::filesystem::path& directory, const std::function<void()>& check);

}  // namespace gpusweep
