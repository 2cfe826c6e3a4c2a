#include "base/git/git.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/git/git_command.hpp"
#include "base/git/submodules.hpp"
#include "base/system/files.hpp"
#include "base/system/paths.hpp"
#include "base/text.hpp"

namespace gpusweep {
namespace {

namespace fs = std::filesystem;

// Reads commits and refs, and fetches nothing. No such command starts a program that the
// repository's settings name, so it may be asked of one that another user owns.
class ref_reader {
 public:
  explicit ref_reader(const fs::path& directory)
      : root_(repository_of(fs::weakly_canonical(directory))) {}

  // Empty if git fails, or isn't there.
  [[nodiscard]] std::vector<std::string> ask(std::vector<std::string> command,
                                             const std::string& input = "") const {
    if (!root_) return {};
    command.insert(command.begin(), "--git-dir=.git");
    try {
      return lines_of(ask_git(*root_, command, input, {{"GIT_ALLOW_PROTOCOL", "none"}}));
    } catch (const environment_error&) {
      return {};
    }
  }

  [[nodiscard]] std::string first(std::vector<std::string> command) const {
    const std::vector<std::string> lines = ask(std::move(command));
    return lines.empty() ? "" : lines.front();
  }

 private:
  std::optional<fs::path> root_;
};

// "refs/heads/a/b" and "refs/remotes/origin/a/b" are both "a/b".
std::string branch_of_ref(const std::string& ref) {
  const std::size_t kind_end = ref.find('/', std::string_view("refs/").size());
  return ref.substr((ref.starts_with("refs/remotes/") ? ref.find('/', kind_end + 1) : kind_end) +
                    1);
}

std::vector<std::string> refs_of_branch(const ref_reader& git, const std::string& name) {
  std::vector<std::string> refs = git.ask(
      {"for-each-ref", "--format=%(refname)", "refs/heads/" + name, "refs/remotes/origin/" + name});
  std::erase_if(refs, [&](const std::string& ref) { return branch_of_ref(ref) != name; });
  return refs;
}

// Empty if the clone doesn't show it.
std::string default_branch(const ref_reader& git) {
  if (const std::string ref = git.first({"symbolic-ref", "-q", "refs/remotes/origin/HEAD"});
      !ref.empty())
    return branch_of_ref(ref);
  for (const char* name : {"main", "master", "trunk"}) {
    if (!refs_of_branch(git, name).empty()) return name;
  }
  return "";
}

std::string branch_that_holds(const ref_reader& git, const std::string& commit,
                              const std::string& main) {
  for (const std::string& ref : refs_of_branch(git, main)) {
    if (std::ranges::count(git.ask({"rev-list", "--first-parent", ref, "--"}), commit) > 0)
      return main;
  }
  for (const char* relation : {"--points-at=", "--contains="}) {
    for (const std::string& ref : git.ask({"for-each-ref", "--format=%(refname)", relation + commit,
                                           "refs/heads", "refs/remotes"})) {
      if (std::string name = branch_of_ref(ref); name != main && name != "HEAD") return name;
    }
  }
  return "HEAD";
}

bool holds_any(const fs::path& place, const std::set<fs::path>& paths) {
  const auto next = paths.lower_bound(place);
  return next != paths.end() && is_within(*next, place);
}

}  // namespace

std::optional<git_position> read_git_position(const fs::path& directory) {
  const ref_reader git(directory);
  git_position made;
  made.commit = git.first({"rev-parse", "--verify", "HEAD"});
  if (made.commit.empty()) return std::nullopt;
  made.is_distrusted = is_distrusted(ask_git(directory, {"rev-parse", "--git-dir"}));
  const std::string main = default_branch(git);
  const std::string ref = git.first({"symbolic-ref", "-q", "HEAD"});
  made.branch = ref.empty() ? branch_that_holds(git, made.commit, main) : branch_of_ref(ref);
  if (!main.empty()) made.role = made.branch == main ? branch_role::main : branch_role::side;
  return made;
}

bool names_default_branch(const fs::path& directory, const std::string& revision) {
  const ref_reader git(directory);
  const std::string ref =
      revision.starts_with('-') ? "" : git.first({"rev-parse", "--symbolic-full-name", revision});
  return ref.starts_with("refs/") && !ref.starts_with("refs/tags/") &&
         branch_of_ref(ref) == default_branch(git);
}

bool differs_from_commit(const fs::path& directory, const git_inputs& inputs) {
  // Each is asked for in its own folder, which may be in a submodule.
  for (const fs::path& file : inputs.experiments) {
    if (!ask_git(file.parent_path(),
                 {"--literal-pathspecs", "ls-files", "--error-unmatch", "--", file.filename()})
             .failure.empty())
      return true;
  }
  const fs::path root = repository_of(fs::weakly_canonical(directory)).value_or(directory);
  const program_result status =
      ask_git(root, {"status", "--porcelain", "-z", "--no-renames", "--untracked-files=all",
                     "--ignore-submodules=none"});
  if (!status.failure.empty()) return true;
  return std::ranges::any_of(lines_of(status, '\0'), [&](const std::string& row) {
    const fs::path path = normal_path(root / row.substr(3));
    const bool is_lost = row[0] == 'D' || row[1] == 'D';
    return holds_any(path, inputs.files) || holds_any(path, inputs.experiments) ||
           (is_lost && is_within_any(path, inputs.directories)) ||
           (!inputs.is_whole && !row.starts_with("??"));
  });
}

std::set<fs::path> ignored_below(const fs::path& directory) {
  const std::optional<fs::path> root = repository_of(directory);
  if (!root) return {};
  if (std::error_code is_file; fs::exists(*root / list_of_lent_files, is_file)) {
    std::set<fs::path> lent;
    for (const std::string& path : lines_of({read_whole(*root / list_of_lent_files), ""}, '\0')) {
      if (holds_any(*root / path, {directory})) return {directory};
      lent.insert(*root / path);
    }
    return lent;
  }
  std::vector<std::string> command{"--literal-pathspecs",
                                   "status",
                                   "--porcelain",
                                   "-z",
                                   "--no-renames",
                                   "--ignored=matching",
                                   "--untracked-files=normal",
                                   "--ignore-submodules=all",
                                   "--",
                                   directory.lexically_relative(*root)};
  program_result listed = ask_git(*root, command);
  if (!listed.failure.empty()) {
    // Git distrusts the repository, or can't find it, as when a container has only a worktree. The
    // .gitignore files are plain data, and an empty repository of our own can apply them.
    const scratch_directory empty;
    lines_of(ask_git(empty.path(), {"init", "-q"}));
    command.insert(command.begin(), {"--git-dir=" + empty.path(".git").string(), "--work-tree=."});
    listed = ask_git(*root, command);
  }
  std::set<fs::path> ignored;
  for (const std::string& row : lines_of(listed, '\0')) {
    if (!row.starts_with("!! ")) continue;
    const fs::path path = normal_path(*root / row.substr(3));
    if (holds_any(path, {directory})) return {directory};
    ignored.insert(path);
  }
  return ignored;
}

git_ancestry ancestry_of(const fs::path& directory, const std::string& commit,
                         const std::set<std::string>& others) {
  const ref_reader git(directory);
  git_ancestry made;
  std::size_t steps = 0;
  for (const std::string& each : git.ask({"rev-list", "--first-parent", commit, "--"})) {
    if (others.contains(each)) made.steps_back[each] = steps;
    ++steps;
  }
  // Beyond the end of a shallow clone, an ancestor looks like a stranger.
  if (git.first({"rev-parse", "--is-shallow-repository"}) != "false") return made;
  std::string asked = "^" + commit + "\n";
  for (const std::string& each : others) {
    if (!made.steps_back.contains(each) && is_plain(each, "")) asked += each + "\n";
  }
  for (const std::string& each : git.ask({"rev-list", "--ignore-missing", "--stdin"}, asked)) {
    if (others.contains(each)) made.strangers.insert(each);
  }
  return made;
}

bool has_commit(const fs::path& directory, const std::string& commit) {
  return is_plain(commit, "") &&
         ref_reader(directory).first({"cat-file", "-t", commit}) == "commit";
}

bool pull(const fs::path& directory, const std::function<void()>& check) {
  const auto git_in = [](const fs::path& folder, std::vector<std::string> command) {
    const std::string verb = command.front();
    command.insert(command.begin(), {"git", "-C", folder.string()});
    const program_result done =
        run_program(command, std::chrono::minutes(10), "",
                    {{"GIT_TERMINAL_PROMPT", "0"}, {"SSH_ASKPASS_REQUIRE", "never"}});
    if (!done.failure.empty())
      throw environment_error(fmt::format("can't pull: git {} {}", verb, done.failure));
    return std::string(trim(done.output));
  };
  const auto git = [&](std::vector<std::string> command) {
    return git_in(directory, std::move(command));
  };
  const std::string before = git({"rev-parse", "--verify", "HEAD"});
  if (git({"rev-parse", "--symbolic-full-name", "HEAD"}) == "HEAD") return false;
  const fs::path root = git({"rev-parse", "--show-toplevel"});
  const submodules modules(root);
  // One that somebody has moved by hand may hold their only copy of a commit.
  const auto move_submodules = [&] {
    if (modules.stale.empty()) update_submodules(root, modules, git_in);
  };
  const auto undone = [&](const std::exception& error) {
    git({"reset", "--keep", "--quiet", before});
    move_submodules();
    return fmt::format("{}. The pull was undone", error.what());
  };
  git({"pull", "--ff-only", "--no-rebase", "--quiet"});
  try {
    move_submodules();
    check();
  } catch (const input_error& error) {
    throw input_error(undone(error));
  } catch (const environment_error& error) {
    throw environment_error(undone(error));
  }
  return true;
}

}  // namespace gpusweep
