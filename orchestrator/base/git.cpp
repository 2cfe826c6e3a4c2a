#include "base/git.hpp"

#include <fmt/format.h>
#include <map>

#include "base/error.hpp"
#include "base/program.hpp"
#include "base/text.hpp"

namespace gpusweep {

std::optional<git_state> read_git_state(const std::vector<std::filesystem::path>& files) {
  const auto git = [](const std::filesystem::path& directory, std::vector<std::string> command) {
    command.insert(command.begin(),
                   {"git", "--no-optional-locks", "--literal-pathspecs", "-C", directory});
    return output_of(command, std::chrono::seconds(30));
  };
  const std::filesystem::path home = std::filesystem::absolute(files.at(0)).parent_path();
  const auto commit = git(home, {"rev-parse", "--verify", "HEAD"});
  if (!commit) return std::nullopt;
  git_state state{std::string(trim(*commit)),
                  git(home, {"status", "--porcelain", "--untracked-files=no"}) != ""};
  // Each is asked for in its own folder, which may be in a submodule.
  std::map<std::filesystem::path, std::vector<std::string>> by_folder;
  for (const auto& file : files)
    by_folder[std::filesystem::absolute(file).parent_path()].push_back(file.filename());
  for (auto& [folder, names] : by_folder) {
    names.insert(names.begin(), {"ls-files", "--error-unmatch", "--"});
    state.dirty = state.dirty || !git(folder, names);
  }
  return state;
}

void pull(const std::filesystem::path& directory, const std::function<void()>& check) {
  const auto git = [&](std::vector<std::string> command) {
    const std::string verb = command.front();
    command.insert(command.begin(), {"git", "-C", directory.string()});
    const program_result done =
        run_program(command, std::chrono::minutes(10), "",
                    {{"GIT_TERMINAL_PROMPT", "0"}, {"SSH_ASKPASS_REQUIRE", "never"}});
    if (!done.failure.empty())
      throw environment_error(fmt::format("can't pull: git {} {}", verb, done.failure));
    return std::string(trim(done.output));
  };
  const std::string before = git({"rev-parse", "--verify", "HEAD"});
  git({"pull", "--ff-only", "--no-rebase", "--quiet"});
  try {
    check();
  } catch (const input_error& error) {
    git({"reset", "--keep", "--quiet", before});
    throw input_error(fmt::format("{}. The pull was undone", error.what()));
  }
}

}  // namespace gpusweep
