#include "base/git.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/program.hpp"
#include "base/text.hpp"

namespace gpusweep {

std::optional<git_state> read_git_state(const std::vector<std::filesystem::path>& files) {
  const std::string directory = std::filesystem::absolute(files.at(0)).parent_path().string();
  const auto git = [&](std::vector<std::string> command) {
    command.insert(command.begin(),
                   {"git", "--no-optional-locks", "--literal-pathspecs", "-C", directory});
    return output_of(command, std::chrono::seconds(30));
  };
  const auto commit = git({"rev-parse", "--verify", "HEAD"});
  if (!commit) return std::nullopt;

  std::vector<std::string> list_files{"ls-files", "--error-unmatch", "--"};
  for (const auto& file : files) list_files.push_back(std::filesystem::absolute(file).string());
  const bool unchanged = git({"status", "--porcelain", "--untracked-files=no"}) == "";
  return git_state{std::string(trim(*commit)), !unchanged || !git(list_files)};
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
