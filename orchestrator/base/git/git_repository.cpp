#include "base/git/git_repository.hpp"

#include <fmt/format.h>
#include <map>

#include "base/error.hpp"
#include "base/git/git.hpp"
#include "base/git/git_command.hpp"
#include "base/text.hpp"

namespace gpusweep {
namespace {

namespace fs = std::filesystem;
using words = std::vector<std::string>;

}  // namespace

std::string git_commit::title() const {
  return fmt::format("{} {}", hash.substr(0, 7), json_quote(subject));
}

git_repository::git_repository(const fs::path& file) {
  const program_result top =
      ask_git(fs::absolute(file).parent_path(), {"rev-parse", "--show-toplevel"});
  if (is_distrusted(top))
    throw environment_error(distrust_of(repository_of(fs::absolute(file)).value_or(file)));
  if (!top.failure.empty()) {
    throw input_error(fmt::format("{} is in no git repository that can be read: git {}",
                                  file.string(), top.failure));
  }
  root_ = fs::canonical(lines_of(top).at(0));
}

std::string git_repository::shallow_advice() const {
  return ask_git(root_, {"rev-parse", "--is-shallow-repository"}).output.starts_with("true")
             ? ". This is a shallow clone, so run `git fetch --unshallow` first"
             : "";
}

// On stdin, a revision can't be read as an option.
git_commit git_repository::commit_named(const std::string& revision) const {
  const auto look_up = [&](const std::string& name) {
    const words found =
        lines_of(ask_git(root_, {"cat-file", "--batch-check=%(objectname)"}, name + "\n"));
    return found.size() == 1 && is_plain(found[0], "") ? found[0] : "";
  };
  const std::string object = revision.find('\n') == std::string::npos ? look_up(revision) : "";
  const std::string hash = object.empty() ? "" : look_up(object + "^{commit}");
  if (hash.empty()) {
    throw input_error(fmt::format("{} is no commit of the repository {}{}", json_quote(revision),
                                  root_.string(), shallow_advice()));
  }
  const words told = lines_of(ask_git(root_, {"rev-list", "-1", "--format=%s", hash, "--"}));
  return {hash, told.size() > 1 ? told[1] : ""};
}

std::string git_repository::empty_tree() const {
  return lines_of(ask_git(root_, {"hash-object", "-t", "tree", "--stdin"})).at(0);
}

std::vector<git_trailer> git_repository::trailers(const std::string& key, const std::string& a,
                                                  const std::string& b) const {
  const std::string layout =
      fmt::format("--format=%P%x00%(trailers:key={},valueonly,unfold,separator=%x3B%x20)", key);
  // Each commit has a row "commit HASH", and then one in that layout.
  const words rows = lines_of(ask_git(root_, {"rev-list", "--reverse", layout, b, "^" + a, "--"}));
  std::vector<git_trailer> all;
  for (std::size_t i = 0; i + 1 < rows.size(); i += 2) {
    const std::string& row = rows[i + 1];
    const std::size_t end = row.find('\0');
    all.push_back({rows[i].substr(rows[i].find(' ') + 1),
                   row.substr(0, std::min(row.find(' '), end)),
                   std::string(trim(row.substr(end + 1)))});
  }
  return all;
}

std::optional<std::string> git_repository::merge_base(const std::string& a,
                                                      const std::string& b) const {
  const program_result base = ask_git(root_, {"merge-base", a, b});
  return base.failure.empty() ? std::optional(lines_of(base).at(0)) : std::nullopt;
}

std::vector<git_step> git_repository::line(const std::string& ancestor,
                                           const std::string& descendant) const {
  if (const auto base = merge_base(ancestor, descendant); base != ancestor) {
    std::string why =
        base ? fmt::format("; their histories part at {:.7}", *base) : shallow_advice();
    if (base == descendant) why = ", but comes after it: the ends are in the wrong order";
    throw input_error(fmt::format("{:.7} is no ancestor of {:.7}{}", ancestor, descendant, why));
  }
  std::map<std::string, words> parents{{ancestor, {}}};
  for (const std::string& row : lines_of(ask_git(root_, {"rev-list", "--parents", "--ancestry-path",
                                                         descendant, "^" + ancestor, "--"}))) {
    const words hashes = split(row, ' ');
    parents[hashes.front()].assign(hashes.begin() + 1, hashes.end());
  }
  std::vector<git_step> steps;
  std::string pairs;
  for (std::string at = descendant; at != ancestor;) {
    words& others = steps.emplace_back(git_step{at, parents.at(at), {}}).other_parents;
    const auto before =
        std::ranges::find_if(others, [&](const auto& each) { return parents.contains(each); });
    pairs += fmt::format("{} {}\n", at, *before);
    at = *before;
    others.erase(before);
  }
  // Each commit's hash, and then a row for each file that starts with a colon.
  std::size_t seen = 0;
  for (const std::string& row : lines_of(ask_git(
           root_, {"diff-tree", "--stdin", "--always", "-r", "--ignore-submodules=none"}, pairs))) {
    if (!row.starts_with(':')) {
      ++seen;
      continue;
    }
    const std::string path = row.substr(row.find('\t') + 1);
    steps.at(seen - 1).paths.push_back(path.starts_with('"') ? "" : path);
  }
  std::ranges::reverse(steps);
  return steps;
}

words git_repository::files_called(const std::string& name) const {
  return lines_of(ask_git(root_, {"ls-files", "--cached", "--others", "--exclude-standard", "--",
                                  ":(glob)**/" + name}));
}

// A submodule has rules of its own, and a whole clone may lie in an ignored directory.
ignored_files git_repository::ignored_among(const std::set<std::string>& paths) const {
  std::set<fs::path> ignored;
  std::set<fs::path> seen;
  ignored_files found;
  for (const std::string& path : paths) {
    if (path.starts_with("../") || path.starts_with('/')) continue;
    fs::path at = root_;
    for (const fs::path& step : fs::path(path)) {
      if (seen.insert(at).second && fs::exists(at / ".git")) ignored.merge(ignored_below(at));
      at /= step;
      if (!ignored.contains(at)) continue;
      found[path] = at.lexically_relative(root_);
      break;
    }
  }
  return found;
}

words git_repository::changed_paths(const std::string& a, const std::string& b) const {
  words command{"diff", "--name-only", "--no-renames", "--no-relative", "-z", a, b, "--"};
  std::erase(command, "");
  return lines_of(ask_git(root_, command), '\0');
}

}  // namespace gpusweep
