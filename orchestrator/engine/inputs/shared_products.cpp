// The checks of shared_reads on what was installed or cached outside the working tree.
#include <fmt/format.h>

#include "base/system/paths.hpp"
#include "engine/inputs/file_kinds.hpp"
#include "engine/inputs/installed_files.hpp"
#include "engine/inputs/shared_reads.hpp"

namespace gpusweep {
namespace {

namespace fs = std::filesystem;

// Tells from a cell's own code whether it makes a file that it has only been seen to read.
class own_writers {
 public:
  own_writers(const fs::path& root, const std::set<std::string>& own) {
    for (const std::string& file : own) {
      if (!is_code(file) && !is_build_script(file)) continue;
      const std::string& text = texts_[file] = start_of_file(root / file);
      std::set<std::string> names;
      for (const std::string& word : path_words(text))
        std::ranges::copy(split(word, '/'), std::inserter(names, names.end()));
      for (const std::string& name : names) files_by_name_.emplace(name, file);
    }
  }

  bool make(const std::string& path, const program_reads::kept_file& kept) {
    return kept.is_product || signs_for(fs::path(path).filename()) == writing::surely ||
           std::ranges::any_of(kept.cache_names, [&](const std::string& each) {
             return signs_for(each) != writing::none;
           });
  }

 private:
  writing signs_for(const std::string& name) {
    const auto [known, is_new] = by_name_.try_emplace(name, writing::none);
    for (auto [each, end] = files_by_name_.equal_range(name); is_new && each != end; ++each) {
      const std::string& file = each->second;
      known->second = std::max(known->second, signs_of_writing(file, texts_.at(file), {name}).how);
    }
    return known->second;
  }

  std::map<std::string, std::string> texts_;
  std::multimap<std::string, std::string> files_by_name_;
  std::map<std::string, writing> by_name_;
};

}  // namespace

// Files outside the working tree are the machine's, unless they show or are declared to be ours.
std::string shared_reads::among_installed(const program_reads& reads, const cell_files& files) {
  const fs::path& root = sources_->repository().root();
  for (const std::string& path : reads.others) {
    const std::string source =
        is_within(path, root) ? "" : declared_change(reads, path).value_or("");
    if (!source.empty()) return made_note(path, source, true);
  }
  // A source that the cell compiles may be in a library as well.
  path_set only_own = files.own;
  for (const std::string& path : files.unbuilt.value_or(path_set())) only_own.erase(path);
  installed_files installed(root, described_, all_generators());
  for (const auto& [path, origin] : reads.origins) {
    if (is_within(path, root) && !is_in_environment(path)) continue;
    if (dates_) {
      path_set newer = changed_files_;
      std::erase_if(newer, [&, &file = path](const std::string& each) {
        return !may_lack(reads, file, each);
      });
      installed.narrow_to(std::move(newer));
    }
    const std::string source = installed.changed_behind(path, origin, only_own);
    if (!source.empty() && !declared_.mentions(path)) return made_note(path, source, false);
  }
  return "";
}

std::string shared_reads::source_of_kept(const program_reads& reads, const std::string& path,
                                         const path_set& own) const {
  const auto changed = std::ranges::find_if(possible_makers_, [&](const std::string& source) {
    return own.contains(source) && may_lack(reads, path, source);
  });
  if (changed == possible_makers_.end() || is_systems(path) || !installed_as(path).empty() ||
      is_in_environment(path) || declared_.mentions(path) ||
      entries_.is_of_b(fs::path(path).lexically_relative(sources_->repository().root())))
    return "";
  return *changed;
}

// Where the other side reads another file, the cache tells the versions apart.
std::string shared_reads::among_kept(const program_reads& reads, const program_reads* other,
                                     const path_set& own) const {
  std::optional<own_writers> writers;
  for (const auto& [path, kept] : reads.kept) {
    const bool is_shared = other == nullptr || !other->failure.empty() || !other->is_followed ||
                           other->kept.contains(path);
    const std::string source = is_shared ? source_of_kept(reads, path, own) : "";
    if (source.empty()) continue;
    if (!writers) writers.emplace(sources_->repository().root(), own);
    if (!writers->make(path, kept)) continue;
    return fmt::format(
        "both sides read `{}`, which the program may have made from {}; keep it in the "
        "private copy, or give its sources under `made_from` in gpusweep.yaml",
        path, source);
  }
  return "";
}

shared_reads::path_set shared_reads::makers_of(const experiment& side, path_set read) const {
  for (const kernel_file& each : side.info.files) {
    const std::string path = described_.path_of(side, each.path);
    if (possible_makers_.contains(path)) read.insert(path);
  }
  return read;
}

std::string shared_reads::source_of_ignored(const std::string& path, const path_set& own) const {
  const std::string whole = normal_path(sources_->repository().root() / path);
  if (!sources_->shared_files().contains(path) || declared_.mentions(whole)) return "";
  const auto changed = std::ranges::find_if(possible_makers_, [&](const std::string& source) {
    return own.contains(source) && may_lack({}, whole, source);
  });
  return changed != possible_makers_.end() ? *changed : "";
}

shared_reads::path_set shared_reads::files_to_withhold(const experiment& side,
                                                       const program_reads& reads) const {
  // What a server does for a program that lacks a file can't be held back.
  if (!reads.failure.empty() || !reads.servers.empty()) return {};
  const path_set makers = makers_of(side, own_files(side, reads));
  path_set all;
  for (const auto& [path, kept] : reads.kept) {
    if (!kept.is_product && !is_within(path, "/usr") &&
        !source_of_kept(reads, path, makers).empty())
      all.insert(path);
  }
  for (const std::string& name : reads.own) {
    if (!reads.remade.contains(name) &&
        !source_of_ignored(described_.path_of(side, name), makers).empty())
      all.insert(name);
  }
  return all;
}

std::string shared_reads::among_made_if_missing(const experiment& side, const program_reads& reads,
                                                const path_set& own) const {
  if (reads.made_if_missing.empty()) return "";
  const std::string path = described_.path_of(side, *reads.made_if_missing.begin());
  return made_note(path, source_of_ignored(path, own), false);
}

// A build that reads a list is taken to install what it says.
std::string shared_reads::among_packages(const experiment& side, const experiment& today,
                                         const program_reads& reads) {
  if (dependencies_.empty()) return "";
  path_set used = reads.others;
  for (const std::string& name : reads.own) {
    const std::string path = described_.path_of(side, name);
    if (sources_->shared_files().contains(path) && !reads.remade.contains(name))
      used.insert(sources_->repository().root() / path);
  }
  path_set built;
  for (const std::string& name : reads.built) built.insert(described_.path_of(side, name));
  path_set listed;
  for (const kernel_file& each : today.info.files)
    listed.insert(described_.path_of(today, each.path));
  // An upgrade may leave some of a package's files as they were.
  const auto is_installed_since = [&](const std::string& path, const dependency_list& list) {
    if (!dates_) return false;
    path_set newer = used;
    std::erase_if(newer, [&](const std::string& file) {
      return !reads.dates.contains(file) || may_lack(reads, file, path);
    });
    return list.changed_among(newer, false).has_value();
  };
  for (const auto& [path, list] : dependencies_) {
    const bool is_for_manual = path.starts_with("doc/") || path.starts_with("docs/");
    if (built.contains(path) || (is_for_manual && !listed.contains(path))) continue;
    if (const auto found = list.changed_among(used, listed.contains(path));
        found && !is_installed_since(path, list)) {
      return fmt::format(
          "both sides use the same installed {}, although {} asks for another; list that in "
          "`files`, and let the command's `build` install from it",
          *found, path);
    }
  }
  return "";
}

}  // namespace gpusweep
