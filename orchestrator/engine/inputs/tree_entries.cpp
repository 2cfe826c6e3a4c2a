#include "engine/inputs/tree_entries.hpp"

#include "base/git/git_command.hpp"
#include "engine/inputs/file_kinds.hpp"

namespace gpusweep {
namespace {

namespace fs = std::filesystem;

void add_with_folders(fs::path path, std::set<std::string>& entries) {
  while (!path.empty() && entries.insert(path).second) path = path.parent_path();
}

std::set<std::string> entries_at(const fs::path& root, const version& of) {
  const auto files = [&](const std::vector<std::string>& command) {
    return lines_of(ask_git(root, command), '\0');
  };
  const std::vector<std::string> all =
      of.commit ? files({"ls-tree", "-rz", "--name-only", of.commit->hash})
                : files({"ls-files", "-z"});
  std::set<std::string> entries;
  for (const std::string& path : all) {
    if (std::error_code missing; of.commit || fs::exists(fs::symlink_status(root / path, missing)))
      add_with_folders(path, entries);
  }
  return entries;
}

}  // namespace

tree_entries::tree_entries(const versions& sources, const version& a, const version& b) {
  const fs::path& root = sources.repository().root();
  const std::set<std::string> before = entries_at(root, a);
  std::set<std::string> after = entries_at(root, b);
  std::set<std::string> experiments;
  for (const experiment& each : sources.current())
    experiments.insert(sources.in_repository(each.info.path));
  const auto is_ours = [&](const std::string& path) {
    return experiments.contains(path) || bare_name(path) == "gpusweep";
  };
  if (!b.commit) {
    for (const fs::path path :
         lines_of(ask_git(root, {"ls-files", "-z", "--others", "--exclude-standard"}), '\0')) {
      const bool is_code =
          is_compiled_source(path) || path.extension() == ".py" || path.extension() == ".sh";
      if ((is_code || after.contains(path.parent_path())) && !is_ours(path) &&
          !is_in_environment(root / path))
        untracked_.insert(path);
    }
  }
  for (const std::string& path : untracked_) add_with_folders(path, after);
  for (const std::string& path : before) {
    if (!after.contains(path) && !is_ours(path)) one_sided_[path] = side::a;
  }
  for (const std::string& path : after) {
    if (!before.contains(path) && !is_ours(path)) one_sided_[path] = side::b;
  }
  of_b_ = std::move(after);
}

std::string tree_entries::one_sided_in(const fs::path& directory, bool only_removed) const {
  for (const auto& [path, holder] : one_sided_) {
    if (fs::path(path).parent_path() == (directory == "." ? fs::path() : directory) &&
        (holder == side::a || !only_removed))
      return path;
  }
  return "";
}

}  // namespace gpusweep
