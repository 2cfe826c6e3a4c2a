// The checks of shared_reads on a program that may reach a changed file past its private copy.
#include <fmt/format.h>

#include "base/system/host.hpp"
#include "base/system/paths.hpp"
#include "engine/inputs/file_kinds.hpp"
#include "engine/inputs/installed_files.hpp"
#include "engine/inputs/shared_reads.hpp"

namespace gpusweep {
namespace {

namespace fs = std::filesystem;

// Under `made_from`, it stands for all that a program reads where it can't be followed.
constexpr const char* unfollowed = "unfollowed";

std::string through_copy(const std::string& copy, const std::string& source) {
  return fmt::format(
      "both sides use {}, which stands for {}; list that in `files`, and let the command's `build` "
      "or `env` lead there by a relative path",
      copy, source);
}

// Python lists the directories of its search path, whatever it imports.
bool is_on_python_path(const std::string& directory, const std::set<std::string>& read) {
  std::vector<std::string> all = split(environment_variable("PYTHONPATH"), ':');
  for (const std::string& path : read) {
    if (path.ends_with(".pth") && !installed_as(path).empty())
      std::ranges::copy(split(start_of_file(path), '\n'), std::back_inserter(all));
  }
  return std::ranges::any_of(
      all, [&](const std::string& each) { return normal_path(each) == directory; });
}

}  // namespace

// In another clone, such as one on a board, or among installed packages.
std::string shared_reads::in_copy_elsewhere(const program_reads& reads, const std::string& path,
                                            const path_set& own) {
  const std::string clone = '/' + sources_->repository().root().filename().string() + '/';
  if (const auto at = path.rfind(clone); at != std::string::npos) {
    if (const std::string twin = path.substr(at + clone.size());
        changed_files_.contains(twin) && may_lack(reads, path, twin))
      return through_copy(path, twin);
  }
  const std::string module = installed_as(path);
  if (module.empty()) return "";
  const auto is_missed = [&](const std::string& source) {
    return changed_files_.contains(source) && !own.contains(source) &&
           may_lack(reads, path, source);
  };
  for (const std::string& source : all_generators().tracked_as(module)) {
    if (is_missed(source)) return through_copy(path, source);
  }
  const std::string package = module.substr(0, module.find('/'));
  if (!module.ends_with(".so") || all_generators().tracked_as(package + "/__init__.py").empty())
    return "";
  for (const std::string& source : changed_sources_) {
    if (is_compiled_source(source) && is_missed(source)) return through_copy(path, source);
  }
  return "";
}

// It also gathers those that lie in the working tree.
std::string shared_reads::among_others(const program_reads& reads, const path_set& own,
                                       path_set& in_tree) {
  const fs::path& root = sources_->repository().root();
  const path_set changed(described_.changed_paths().begin(), described_.changed_paths().end());
  for (const std::string& whole : reads.others) {
    const std::string path = fs::path(whole).lexically_relative(root);
    if (!is_within(whole, root) || !installed_as(whole).empty()) {
      if (std::string note = in_copy_elsewhere(reads, whole, own); !note.empty()) return note;
    }
    if (!is_within(whole, root) || path.starts_with(".git/") ||
        fs::path(path).filename().string().starts_with(".git"))
      continue;
    // A link or a submodule changes as a whole.
    if (!dates_ && (is_within_any(path, changed) || entries_.untracked().contains(path))) {
      return fmt::format(
          "both sides use the working tree's {}; list it in `files`, and reach it by a path "
          "relative to the experiment, also in any search path of the command's `env`",
          path);
    }
    in_tree.insert(path);
  }
  return "";
}

// A file's size and presence may decide the work as well as its contents do.
std::string shared_reads::among_unopened(const program_reads& reads) const {
  if (dates_) return "";
  const fs::path& root = sources_->repository().root();
  const auto note = [](const std::string& path) {
    return fmt::format(
        "both sides look for the working tree's {}; list it in `files`, and reach it by a path "
        "relative to the experiment",
        path);
  };
  for (const std::string& whole : reads.tested) {
    const std::string path = fs::path(whole).lexically_relative(root);
    if (changed_files_.contains(path) || entries_.is_one_sided(path)) return note(path);
  }
  for (const std::string& whole : reads.listed) {
    if (!is_within(whole, root)) continue;
    // A new module that is imported is opened too.
    const std::string entry = entries_.one_sided_in(fs::path(whole).lexically_relative(root),
                                                    is_on_python_path(whole, reads.others));
    if (!entry.empty()) return note(entry);
  }
  return "";
}

// What can't be followed may have used any file of which the cell hasn't read its own version. A
// server may also share a module with its client.
std::string shared_reads::among_unseen(const program_reads& reads, const path_set& own) const {
  path_set names = reads.servers;
  if (!reads.is_followed) names.insert(unfollowed);
  for (const std::string& name : names) {
    const auto other = std::ranges::find_if(changed_sources_, [&](const std::string& path) {
      return (name != unfollowed || !own.contains(path)) && may_lack(reads, name, path);
    });
    const std::optional<std::string> declared = declared_change(reads, name);
    const std::string source = declared.value_or(other != changed_sources_.end() ? *other : "");
    if (source.empty()) continue;
    return fmt::format(
        "{} may use the same {} on both sides; {}",
        name == unfollowed ? "it couldn't be followed, and"
                           : "it hands work to " + name + ", which",
        source,
        declared
            ? "let the command build or start its own"
            : fmt::format("give the sources of `{}` under `made_from` in gpusweep.yaml", name));
  }
  return "";
}

}  // namespace gpusweep
