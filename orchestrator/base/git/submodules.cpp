#include "base/git/submodules.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/git/git_command.hpp"
#include "base/text.hpp"

namespace gpusweep {
namespace {

namespace fs = std::filesystem;

void add_submodules(const fs::path& root, const fs::path& folder, submodules& into) {
  std::error_code unreadable;
  if (!fs::exists(root / folder / ".gitmodules", unreadable)) return;
  // Each row is "MODE OBJECT STAGE\tPATH".
  for (const std::string& row : split(ask_git(root / folder, {"ls-files", "-sz"}).output, '\0')) {
    if (!row.starts_with("160000 ")) continue;
    const fs::path path = folder / row.substr(row.find('\t') + 1);
    const bool is_present = fs::exists(root / path / ".git", unreadable);
    (is_present ? into.present : into.absent).insert(path);
    if (!is_present) continue;
    const program_result head = ask_git(root / path, {"rev-parse", "--verify", "HEAD"});
    if (head.failure.empty() && trim(head.output) != split(row, ' ').at(1)) into.stale.insert(path);
    add_submodules(root, path, into);
  }
}

// Where `.git` is only a file, the commits lie elsewhere, and stay.
void require_nothing_to_lose(const fs::path& folder) {
  const program_result edits = ask_git(
      folder,
      {"status", "--porcelain", "--ignored", "--untracked-files=all", "--ignore-submodules=none"});
  const program_result tracked = ask_git(
      folder.parent_path(), {"--literal-pathspecs", "ls-files", "-s", "--", folder.filename()});
  const auto is_file = [](const std::string& row) { return !row.starts_with("160000 "); };
  if (fs::is_regular_file(folder / ".git") && lines_of(edits).empty() &&
      std::ranges::none_of(lines_of(tracked), is_file))
    return;
  throw environment_error(
      fmt::format("{} is no longer a submodule, but holds files that would be lost; move it away",
                  folder.string()));
}

}  // namespace

submodules::submodules(const fs::path& root) {
  add_submodules(root, "", *this);
}

std::string staleness_of(const std::string& submodule) {
  return fmt::format(
      "the submodule {0} isn't at the commit that the repository records; run `git submodule "
      "update "
      "--init --recursive`, or `git add` it to keep a commit that you have chosen",
      submodule);
}

std::set<std::string> recorded_changes(const fs::path& root, const std::string& commit) {
  const std::vector<std::string> paths =
      lines_of(ask_git(root, {"diff-index", "--cached", "--name-only", "-z",
                              "--ignore-submodules=none", commit, "--"}),
               '\0');
  return {paths.begin(), paths.end()};
}

void update_submodules(const fs::path& root, const submodules& before, const git_runner& git) {
  submodules now(root);
  // Each that is updated may bring others with it.
  for (std::set<std::string> done;; now = submodules(root)) {
    std::set<std::string> due = now.absent;
    std::erase_if(due, [&](const std::string& each) { return before.absent.contains(each); });
    due.insert(now.stale.begin(), now.stale.end());
    std::erase_if(due, [&](const std::string& each) { return done.contains(each); });
    if (due.empty()) break;
    const fs::path next = root / *done.insert(*due.begin()).first;
    git(next.parent_path(), {"submodule", "--quiet", "update", "--init", "--checkout", "--",
                             ":(literal)" + next.filename().string()});
  }
  std::vector<fs::path> dropped;
  for (const std::string& each : before.present) {
    if (!now.present.contains(each) && fs::exists(root / each / ".git"))
      dropped.push_back(root / each);
  }
  for (const fs::path& each : dropped) require_nothing_to_lose(each);
  for (const fs::path& each : dropped) fs::remove_all(each);
}

}  // namespace gpusweep
