#include "base/git/git_checkout.hpp"

#include <utility>

#include "base/git/git.hpp"
#include "base/git/git_command.hpp"
#include "base/text.hpp"
#include "base/uuid.hpp"

namespace gpusweep {
namespace {

namespace fs = std::filesystem;

// A row of `git ls-tree`.
struct tree_entry {
  explicit tree_entry(const std::string& row)
      : mode(row.substr(0, row.find(' '))),
        object(split(row.substr(0, row.find('\t')), ' ').at(2)),
        path(row.substr(row.find('\t') + 1)) {}

  [[nodiscard]] bool is_submodule() const { return mode == "160000"; }
  [[nodiscard]] bool is_link() const { return mode == "120000"; }

  std::string mode;
  std::string object;
  std::string path;
};

std::string promisor_of(const fs::path& repository) {
  const std::string setting =
      ask_git(repository, {"config", "--get-regexp", R"(^remote\..*\.promisor$)", "true"}).output;
  const std::size_t start = std::string_view("remote.").size();
  return setting.empty() ? "" : setting.substr(start, setting.find(".promisor ") - start);
}

}  // namespace

git_checkout::git_checkout(const git_repository& repository)
    : source_(repository.root()), promisor_(promisor_of(source_)) {
  remove_abandoned_scratch();
  fs::create_directories(root());
}

fs::path git_checkout::root() const {
  return fs::weakly_canonical(scratch_.path("tree"));
}

fs::path git_checkout::index_of(const fs::path& module) const {
  return root().parent_path() / uuid_of(module.string());
}

std::vector<std::string> git_checkout::ask(const fs::path& module, std::vector<std::string> command,
                                           const std::string& input, char separator) const {
  command.insert(command.begin(), "--work-tree=" + (root() / module).string());
  if (!module.empty()) command.insert(command.begin(), "--git-dir=" + modules_.at(module).string());
  return lines_of(ask_git(source_, command, input,
                          {{"GIT_INDEX_FILE", index_of(module)},
                           {"GIT_LFS_SKIP_SMUDGE", "1"},
                           {"GIT_TERMINAL_PROMPT", "0"}}),
                  separator);
}

void git_checkout::switch_to(const std::string& hash) {
  missing_.clear();
  // Git would leave the files of one that the commit lacks.
  for (const auto& [module, store] : std::exchange(modules_, {})) {
    fs::remove_all(root() / module);
    fs::remove(index_of(module));
  }
  fill("", hash);
  lend({}, {});
}

// A file that the commit tracks stays as it is, and nothing is written through one of its links.
void git_checkout::lend(const ignored_files& ignored, const std::set<std::string>& directories) {
  for (const std::string& path : directories) {
    const fs::path made = root() / path;
    if (fs::weakly_canonical(made) == made && !fs::exists(made)) fs::create_directories(made);
  }
  const std::vector<std::string> tracked =
      ignored.empty() ? std::vector<std::string>() : tracked_files();
  std::string list;
  for (const auto& [path, top] : ignored) {
    const fs::path copy = root() / path;
    if (std::ranges::binary_search(tracked, path) ||
        fs::weakly_canonical(copy.parent_path()) != copy.parent_path())
      continue;
    make_folder_for(copy);
    // A build's link to a source must lead to this commit's version of that.
    const fs::path real = fs::relative(source_ / path, source_);
    if (!fs::exists(fs::symlink_status(copy))) {
      if (*real.begin() == ".." || ignored.contains(real)) {
        fs::copy_file(source_ / path, copy);
      } else {
        fs::create_symlink((root() / real).lexically_relative(copy.parent_path()), copy);
      }
    }
    const auto below = std::ranges::lower_bound(tracked, top + '/');
    list += (below != tracked.end() && below->starts_with(top + '/') ? path : top) + '\0';
  }
  write_whole(root() / list_of_lent_files, list);
}

void git_checkout::fill(const fs::path& module, const std::string& hash) {
  if (module.empty() && !promisor_.empty()) {
    fill_partly(hash);
  } else {
    ask(module, {"read-tree", "--reset", "-u", hash});
  }
  if (!fs::exists(root() / module / ".gitmodules")) return;
  for (const std::string& row : ask(module, {"ls-tree", "-r", "-z", hash}, "", '\0')) {
    const tree_entry entry(row);
    if (!entry.is_submodule()) continue;
    if (find_store(module, entry.path, entry.object)) {
      fill(module / entry.path, entry.object);
    } else {
      missing_.push_back(module / entry.path);
    }
  }
}

// The parent keeps a submodule's commits under its name, also once it has been moved or removed.
bool git_checkout::find_store(const fs::path& parent, const std::string& path,
                              const std::string& hash) {
  std::vector<fs::path> stores{source_ / parent / path / ".git"};
  const std::string start = "submodule.";
  const std::string end = ".path\n" + path;
  const program_result settings =
      ask_git(source_, {"config", "-lzf", root() / parent / ".gitmodules"});
  for (const std::string& row : split(settings.output, '\0')) {
    if (!row.starts_with(start) || !row.ends_with(end)) continue;
    const std::string name = row.substr(start.size(), row.size() - start.size() - end.size());
    stores.push_back(source_ / ask(parent, {"rev-parse", "--git-path", "modules/" + name}).at(0));
  }
  const fs::path tree = root() / parent / path;
  fs::create_directories(tree);
  const auto found = std::ranges::find_if(stores, [&](const fs::path& store) {
    return ask_git(source_, {"--git-dir=" + store.string(), "--work-tree=" + tree.string(),
                             "cat-file", "-e", hash})
        .failure.empty();
  });
  if (found != stores.end()) modules_[parent / path] = *found;
  return found != stores.end();
}

void git_checkout::fill_partly(const std::string& hash) {
  fs::remove_all(root());
  fs::create_directories(root());
  ask("", {"read-tree", hash});
  std::set<std::string> lacking;
  for (const std::string& row :
       ask("", {"rev-list", "--objects", "--no-walk", "--quiet", "--missing=print", hash, "--"})) {
    if (row.starts_with('?')) lacking.insert(row.substr(1));
  }
  unfetched_.clear();
  std::vector<std::string> present;
  std::set<std::string> shaping;  // they decide what other paths hold
  for (const std::string& row : ask("", {"ls-tree", "-r", "-z", hash}, "", '\0')) {
    const tree_entry entry(row);
    if (!lacking.contains(entry.object)) {
      present.push_back(entry.path);
      continue;
    }
    unfetched_[entry.path] = entry.object;
    write_whole(root() / entry.path, "");
    if (entry.is_link() || fs::path(entry.path).filename().string().starts_with(".git"))
      shaping.insert(entry.path);
  }
  fetch([&](const std::string& path) { return shaping.contains(path); });
  write_out(present);
}

bool git_checkout::fetch(const std::function<bool(const std::string&)>& is_wanted) {
  std::vector<std::string> paths;
  std::string objects;
  for (const auto& [path, object] : unfetched_) {
    if (!is_wanted(path)) continue;
    paths.push_back(path);
    objects += object + '\n';
  }
  if (paths.empty()) return false;
  // Left to itself, git would ask the remote for one file at a time.
  ask("",
      {"-c", "fetch.negotiationAlgorithm=noop", "fetch", "--no-tags", "--no-write-fetch-head",
       "--no-auto-gc", "--recurse-submodules=no", "--filter=blob:none", "--stdin", "--", promisor_},
      objects);
  write_out(paths);
  for (const std::string& path : paths) unfetched_.erase(path);
  return true;
}

void git_checkout::write_out(const std::vector<std::string>& paths) const {
  ask("", {"checkout-index", "--force", "-z", "--stdin"}, join(paths, std::string(1, '\0')));
}

std::vector<std::string> git_checkout::tracked_files() const {
  return ask("", {"ls-files", "-z"}, "", '\0');
}

}  // namespace gpusweep
