#include "engine/inputs/shared_reads.hpp"

#include <fmt/format.h>

#include "base/system/paths.hpp"
#include "engine/inputs/file_kinds.hpp"
#include "engine/inputs/installed_files.hpp"

namespace gpusweep {
namespace {

namespace fs = std::filesystem;

// The sources that travel and that the cell doesn't compile, and all that they include.
std::set<std::string> unbuilt_among(const std::map<std::string, const kernel_file*>& carried,
                                    const std::set<std::string>& own) {
  std::vector<std::string> due;
  for (const auto& [path, file] : carried) {
    if (is_compiled_source(path) && !own.contains(path)) due.push_back(path);
  }
  std::set<std::string> all(due.begin(), due.end());
  while (!due.empty()) {
    const kernel_file& next = *carried.at(due.back());
    due.pop_back();
    for (const std::string& path : own) {
      if (next.bytes && carried.contains(path) && is_compiled_source(path) &&
          next.bytes->find(fs::path(path).filename().native()) != std::string::npos &&
          all.insert(path).second)
        due.push_back(path);
    }
  }
  return all;
}

// Also one that the command wasn't asked to compare.
bool holds_experiment(const std::string& path, const blind_spots& described) {
  return is_experiment_file(path) &&
         std::ranges::any_of(described.texts_of(path), [](const std::string& text) {
           return ('\n' + text).find("\nplugin:") != std::string::npos ||
                  ('\n' + text).find("\nmatrix:") != std::string::npos;
         });
}

}  // namespace

shared_reads::shared_reads(const versions& sources, const version& a, const version& b,
                           made_from declared, bool doubts_any_change)
    : sources_(&sources),
      described_(sources, a, b),
      declared_(std::move(declared)),
      b_(&b),
      doubts_any_change_(doubts_any_change),
      changed_files_(described_.changed_files()),
      changed_sources_(described_.changed_sources()),
      entries_(sources, a, b) {
  for (const std::string& path : changed_sources_) {
    if (is_dependency_list(path)) dependencies_.try_emplace(path, path, described_.texts_of(path));
    if (!makes_nothing(path) && !holds_experiment(path, described_)) possible_makers_.insert(path);
  }
}

shared_reads::shared_reads(const versions& sources, const version& a, const version& b,
                           made_from declared, const run_info& night)
    : shared_reads(sources, a, b, std::move(declared), false) {
  path_set changed = changed_files_;
  changed.insert(entries_.untracked().begin(), entries_.untracked().end());
  dates_.emplace(sources.repository(), night, changed);
}

// It is short, since a table cuts a long note off.
std::string shared_reads::made_note(const std::string& shared, const std::string& source,
                                    bool is_declared) {
  return fmt::format(
      "both sides use the same {}, which {} made from {}; let the command build or start its own{}",
      shared, is_declared ? "is" : "may be", source,
      is_declared ? "" : ", or give its sources under `made_from` in gpusweep.yaml");
}

// A link travels as a copy of what it leads to.
void shared_reads::add_with_target(const std::string& path, path_set& into) const {
  const fs::path& root = sources_->repository().root();
  std::error_code unreadable;
  into.insert({path, fs::weakly_canonical(root / path, unreadable).lexically_relative(root)});
}

bool shared_reads::may_lack(const program_reads& reads, const std::string& shared,
                            const std::string& source) const {
  return !dates_ || dates_->is_older(reads, shared, source);
}

generators& shared_reads::all_generators() {
  if (!generators_) generators_.emplace(sources_->repository(), changed_files_);
  return *generators_;
}

std::optional<std::string> shared_reads::declared_change(const program_reads& reads,
                                                         const std::string& name) const {
  if (!declared_.mentions(name)) return std::nullopt;
  for (const path_set* paths : {&changed_files_, &entries_.untracked()}) {
    for (const std::string& path : *paths) {
      if (declared_.has_source(name, sources_->repository().root() / path) &&
          may_lack(reads, name, path))
        return path;
    }
  }
  return "";
}

void shared_reads::add_plugin_sources(const experiment& today, path_set& own) const {
  if (!b_->own_plugins.contains(today.plugin->name)) return;
  path_set folders = b_->paths;
  std::erase_if(folders, [&](const std::string& path) {
    std::error_code missing;
    return !fs::exists(sources_->repository().root() / path / "plugin.yaml", missing);
  });
  for (const std::string& path : possible_makers_) {
    if (is_within_any(path, folders) && (is_compiled_source(path) || path.ends_with("plugin.yaml")))
      own.insert(path);
  }
}

std::string shared_reads::of_inputs(const experiment& today, const cell_version& before,
                                    const cell_version& after) {
  cell_files files;
  const auto [known, is_new] = installed_.try_emplace(&today);
  if (is_new) {
    for (const kernel_file& each : today.info.files)
      files.own.insert(described_.path_of(today, each.path));
    known->second = among_installed(named_outside(today, changed_sources_), files);
  }
  if (!known->second.empty()) return known->second;
  for (const cell_version* side : {&before, &after}) {
    if (!side->of) continue;
    const manifest& plugin = *side->of->plugin;
    for (const cell& part : with_further_kernels(plugin, {side->which})) {
      for (const kernel_file& each : plugin.subject->files_of(part))
        add_with_target(described_.path_of(*side->of, each.path), files.of_either);
    }
  }
  ignored_files products = sources_->shared_files();
  std::erase_if(products, [&](const auto& each) { return !files.of_either.contains(each.first); });
  const path_set holders = take_configuration(files.of_either, products);
  if (std::string note = among_configured(holders); !note.empty()) return note;
  add_plugin_sources(today, files.of_either);
  files.own = files.of_either;
  return among_ignored(products, files);
}

shared_reads::path_set shared_reads::own_files(const experiment& side,
                                               const program_reads& reads) const {
  const fs::path home = described_.path_of(side, ".");
  path_set all;
  for (const std::string& name : reads.own) add_with_target((home / name).lexically_normal(), all);
  return all;
}

bool shared_reads::needs_other_side(const experiment& side, const experiment& today,
                                    const program_reads& reads) const {
  const path_set own = own_files(side, reads);
  const auto is_ignored = [&](const std::string& path) {
    return sources_->shared_files().contains(path);
  };
  const auto is_in_tree = [&](const std::string& path) {
    return is_within(path, sources_->repository().root());
  };
  if (!among_kept(reads, nullptr, makers_of(side, own)).empty() || may_miss_more(side, today))
    return true;
  return (std::ranges::any_of(own, is_ignored) || std::ranges::any_of(reads.others, is_in_tree)) &&
         std::ranges::any_of(today.info.files, [&](const kernel_file& each) {
           const std::string path = described_.path_of(today, each.path);
           return possible_makers_.contains(path) && !own.contains(path);
         });
}

std::string shared_reads::of_program(const experiment& side, const experiment& today,
                                     const program_reads& reads, const program_reads* other,
                                     const path_set& of_either) {
  const git_repository& repository = sources_->repository();
  const fs::path home = described_.path_of(side, ".");
  const auto in_repository = [&](const std::string& name) -> std::string {
    return (home / name).lexically_normal();
  };
  cell_files files{{}, of_either, {}};
  add_plugin_sources(today, files.of_either);
  path_set& own = files.own;
  std::map<std::string, const kernel_file*> carried;
  for (const kernel_file& each : side.info.files) carried[in_repository(each.path)] = &each;
  path_set kept;
  for (const std::string& name : reads.own) {
    own.insert(in_repository(name));
    if (!reads.remade.contains(name)) add_with_target(in_repository(name), kept);
  }
  ignored_files products = sources_->shared_files();
  std::erase_if(products, [&](const auto& each) { return !kept.contains(each.first); });
  // A source that is new is taken for one that the other side compiles.
  const fs::path todays_home = described_.path_of(today, ".");
  for (const kernel_file& each : today.info.files) {
    const std::string path = (todays_home / each.path).lexically_normal();
    if (is_compiled_source(path) && !carried.contains(path)) own.insert(path);
  }
  files.unbuilt = unbuilt_among(carried, own);

  path_set in_tree;
  if (std::string note = among_others(reads, own, in_tree); !note.empty()) return note;
  if (std::string note = among_packages(side, today, reads); !note.empty()) return note;
  if (std::string note = among_unopened(reads); !note.empty()) return note;
  if (std::string note = among_installed(reads, files); !note.empty()) return note;
  if (std::string note = among_unseen(reads, own); !note.empty()) return note;
  const auto has_changed = [&](const std::string& path) { return changed_sources_.contains(path); };
  if (!dates_ && !reads.compiled.empty() && std::ranges::any_of(own, has_changed)) {
    return fmt::format(
        "both sides use {}, which `run` makes outside its private copy; let the command's `build` "
        "make it",
        reads.compiled);
  }
  const path_set makers = makers_of(side, of_either);
  if (std::string note = among_kept(reads, other, makers); !note.empty()) return note;
  if (!in_tree.empty()) products.merge(repository.ignored_among(in_tree));
  std::string note = among_ignored(products, files);
  if (note.empty()) note = among_made_if_missing(side, reads, makers);
  if (note.empty() && (doubts_any_change_ || dates_)) note = among_outside_data(reads, files);
  if (note.empty()) note = among_missed(side, reads);
  return note.empty() && other != nullptr ? among_missed(today, *other) : note;
}

}  // namespace gpusweep
