#include "engine/compare/change_base.hpp"

#include <fmt/format.h>

#include "base/git/git.hpp"
#include "base/git/git_command.hpp"
#include "base/git/submodules.hpp"
#include "base/system/paths.hpp"

namespace gpusweep {
namespace {

std::set<std::string> todays_files(const versions& sources) {
  std::set<std::string> all;
  for (const experiment& each : sources.current()) {
    const std::filesystem::path home = std::filesystem::path(each.info.path).parent_path();
    for (const kernel_file& file : each.info.files)
      all.insert(sources.in_repository(home / file.path));
  }
  return all;
}

bool differs_from(const versions& sources, const std::string& commit) {
  const git_repository& repository = sources.repository();
  if (!repository.changed_paths(commit, "").empty()) return true;
  const std::set<std::string> inputs = todays_files(sources);
  return std::ranges::any_of(
      lines_of(ask_git(repository.root(), {"ls-files", "-z", "--others", "--exclude-standard"}),
               '\0'),
      [&](const std::string& path) { return inputs.contains(path); });
}

// The newest commit of the branch that the working tree has, also by a merge that isn't committed.
// The branch's upstream counts too, since a change is often rebased on that.
std::optional<std::string> fork_from(const git_repository& repository, const std::string& branch,
                                     const std::string& tip) {
  std::optional<std::string> newest;
  for (const char* own : {"HEAD", "MERGE_HEAD"}) {
    for (const std::string& other : {tip, branch + "@{upstream}"}) {
      const std::optional<std::string> fork = repository.merge_base(own, other);
      if (fork && (!newest || repository.merge_base(*fork, *newest) == newest)) newest = fork;
    }
  }
  return newest;
}

// A pull request's merge commit names its parents even in a clone of depth 1.
void require_history(const git_repository& repository, const std::string& branch,
                     const std::string& tip) {
  const auto answer = [&](const std::vector<std::string>& command) {
    return lines_of(ask_git(repository.root(), command));
  };
  if (answer({"rev-parse", "--is-shallow-repository"}).at(0) == "false" ||
      std::ranges::count(answer({"cat-file", "commit", "HEAD"}), "parent " + tip) > 0)
    return;
  throw input_error(
      fmt::format("this clone is too shallow to show where the change left {0}; run `git fetch "
                  "--unshallow`, or "
                  "write `{0}^0` for its newest commit",
                  branch));
}

// What the default branch has gained since a change left it would hide that change, or be blamed
// on it. Another revision is taken at its word, since two branches may be rivals.
git_commit commit_meant(const versions& sources, const std::string& revision,
                        std::vector<std::string>& notes) {
  const git_repository& repository = sources.repository();
  git_commit named = repository.commit_named(revision);
  const bool is_default = names_default_branch(repository.root(), revision);
  const std::optional<std::string> fork = is_default ? fork_from(repository, revision, named.hash)
                                                     : repository.merge_base(named.hash, "HEAD");
  if (!fork && is_default) require_history(repository, revision, named.hash);
  if (!fork || fork == named.hash || !differs_from(sources, *fork)) return named;
  if (!is_default) {
    notes.push_back(
        fmt::format("{} has commits that the working tree lacks, and their effect is in the "
                    "figures; `--against "
                    "{:.12}` judges this branch's change alone",
                    revision, *fork));
    return named;
  }
  notes.push_back(
      fmt::format("the base is {1:.7}, where this change left {0}; `--against {0}^0` takes {2:.7}, "
                  "where {0} is now",
                  revision, *fork, named.hash));
  return repository.commit_named(*fork);
}

}  // namespace

git_commit base_of_change(const versions& sources, const std::string& revision,
                          std::vector<std::string>& notes) {
  git_commit base = commit_meant(sources, revision, notes);
  const std::filesystem::path& root = sources.repository().root();
  for (const std::string& module : submodules(root).stale) {
    const auto lies_in_it = [&](const std::string& path) { return is_within(path, module); };
    if (is_within_any(module, recorded_changes(root, base.hash)) ||
        std::ranges::any_of(todays_files(sources), lies_in_it))
      throw input_error(staleness_of(module));
  }
  return base;
}

}  // namespace gpusweep
