#include "engine/versions/versions.hpp"

#include <fmt/format.h>
#include <fstream>

#include "base/git/submodules.hpp"
#include "base/system/paths.hpp"
#include "base/uuid.hpp"
#include "engine/versions/commit_reader.hpp"
#include "report/progress_bar.hpp"
#include "targets/bundle.hpp"

namespace gpusweep {
namespace {

namespace fs = std::filesystem;

bool is_lfs_pointer(const fs::path& file) {
  constexpr std::string_view mark = "version https://git-lfs.github.com/spec/";
  std::string start(mark.size(), ' ');
  std::ifstream(file).read(start.data(), std::ssize(start));
  return start == mark;
}

std::string digest_of_sources(const manifest_ptr& plugin) {
  std::string all;
  for (const backend each : {backend::cuda, backend::cpu}) {
    const bundle sources(library_directory(), {plugin}, each);
    for (const auto& [name, stamp] : sources.stamps()) all += stamp;
  }
  return uuid_of(all);
}

std::string lack_of_submodule(const std::string& module) {
  return fmt::format("this clone lacks that commit's version of the submodule {}; fetch it there",
                     module);
}

// A program may do without one, and would then hide what has changed in it.
void refuse_absent_submodules(const git_repository& repository, const git_checkout& tree,
                              const git_commit& commit, const std::set<std::string>& read) {
  const auto matters = [&](const std::string& module) {
    return is_within_any(module, read) &&
           is_within_any(module, recorded_changes(repository.root(), commit.hash));
  };
  for (const std::string& module : submodules(repository.root()).absent) {
    if (matters(module)) throw input_error(staleness_of(module));
  }
  for (const std::string& module : tree.missing_submodules()) {
    if (matters(module)) throw input_error(lack_of_submodule(module));
  }
}

}  // namespace

versions::versions(workspace& here, std::vector<experiment> current, cell_choice chosen)
    : here_(&here),
      current_(std::move(current)),
      choice_(std::move(chosen)),
      repository_(current_.at(0).info.path),
      former_winners_(here, repository_.root()) {
  std::set<std::string> inputs;
  for (const experiment& each : current_) {
    const std::string file = in_repository(each.info.path);
    if (file.starts_with("../")) {
      throw input_error(fmt::format("{} is outside the repository {}; compare one at a time",
                                    each.info.path, repository_.root().string()));
    }
    add_paths_read_by(each, repository_.root() / file, repository_.root(), paths_);
    for (const kernel_file& one : each.info.files) {
      const fs::path path = (repository_.root() / file).parent_path() / one.path;
      inputs.insert({path.lexically_normal().lexically_relative(repository_.root()),
                     fs::relative(path, repository_.root())});
    }
  }
  for (const std::string& path : paths_) {
    if (!holds_below(path, inputs) && !path.starts_with("..") &&
        fs::is_directory(repository_.root() / path))
      empty_directories_.insert(path);
  }
  shared_files_ = repository_.ignored_among(inputs);
  find_own_plugins();
}

// The plugin that is in use may be a build tree's copy of the one that git tracks.
void versions::find_own_plugins() {
  std::set<std::string> sought;
  for (const experiment& each : current_) {
    if (!is_shipped(*each.plugin)) sought.insert(each.plugin->name);
  }
  if (sought.empty()) return;
  for (const fs::path file : repository_.files_called("plugin.yaml")) {
    const plugin_catalog found({repository_.root() / file.parent_path()});
    if (found.all().empty() || !sought.contains(found.all().front()->name)) continue;
    plugin_sources_.emplace(found.all().front()->name, file.parent_path());
    paths_.insert(file.has_parent_path() ? file.parent_path() : ".");
  }
}

std::vector<std::map<std::string, std::string>> versions::environments() const {
  return here_->origin().environments;
}

std::string versions::in_repository(const fs::path& file) const {
  const fs::path whole = fs::absolute(file);
  return (fs::weakly_canonical(whole.parent_path()) / whole.filename())
      .lexically_relative(repository_.root());
}

// It is read again, with the plugins' own sources in place of any build's copies.
version versions::working_tree() {
  return read(nullptr, std::nullopt, nullptr);
}

version versions::at(const git_commit& commit, side which, const experiment_listing* listing) {
  std::optional<git_checkout>& tree = checkouts_.at(static_cast<std::size_t>(which));
  if (!tree) tree.emplace(repository_);
  tree->switch_to(commit.hash);
  const auto fetch = [&](const std::set<std::string>& paths) {
    return tree->fetch([&](const std::string& path) { return is_within_any(path, paths); });
  };
  fetch(paths_);
  tree->lend(shared_files_, empty_directories_);
  try {
    refuse_absent_inputs(*tree);
    refuse_absent_submodules(repository_, *tree, commit, paths_);
    version made = read(&*tree, commit, listing);
    while (fetch(made.paths)) made = read(&*tree, commit, listing);
    for (const experiment& each : current_) {
      if (choice_.set.empty()) former_winners_.add_to(made, each, which == side::a);
    }
    return made;
  } catch (const input_error& error) {
    throw input_error(fmt::format("at {}: {}", commit.title(),
                                  replace_all(error.what(), tree->root().string() + '/', "")));
  }
}

void versions::refuse_absent_inputs(const git_checkout& tree) const {
  for (const experiment& each : current_) {
    for (const kernel_file& file : each.info.files) {
      const std::string path = in_repository(fs::path(each.info.path).parent_path() / file.path);
      for (const std::string& module : tree.missing_submodules()) {
        if (path.starts_with(module + '/')) throw input_error(lack_of_submodule(module));
      }
      if (is_lfs_pointer(tree.root() / path)) {
        throw input_error(fmt::format(
            "{} is kept in Git LFS, from which gpusweep can't read an earlier version", path));
      }
    }
  }
}

// A plugin that the version lacks is left out, so that only its own experiments can't be read.
plugin_catalog versions::read_plugins(const fs::path& root, version& into) const {
  std::vector<fs::path> directories;
  for (const auto& [name, directory] : plugin_sources_) {
    if (!fs::exists(root / directory / "plugin.yaml")) continue;
    const manifest_ptr plugin = plugin_catalog({root / directory}).find(name);
    if (!plugin) continue;
    into.own_plugins[name] = digest_of_sources(plugin);
    into.paths.insert(directory.empty() ? "." : directory);
    directories.push_back(root / directory);
  }
  for (const manifest_ptr& each : here_->plugins().all()) {
    if (!plugin_sources_.contains(each->name)) directories.push_back(each->directory);
  }
  return plugin_catalog(directories);
}

// The commit's own gpusweep.yaml may list more than today's.
std::set<std::string> versions::listed_places(git_checkout& tree,
                                              const experiment_listing& listing) const {
  const project& today = here_->settings();
  std::set<std::string> places;
  for (const fs::path& each : listing.paths.empty() ? today.experiments : listing.paths)
    places.insert(fs::is_directory(each) ? fs::relative(each, repository_.root()).string()
                                         : in_repository(each));
  const std::string file = in_repository(today.directory / "gpusweep.yaml");
  if (!listing.paths.empty() || !std::ranges::binary_search(tree.tracked_files(), file))
    return places;
  tree.fetch([&](const std::string& path) { return path == file; });
  try {
    const project then = parse_project(read_whole(tree.root() / file), tree.root() / file);
    for (const fs::path& each : then.experiments)
      places.insert(normal_path(each).lexically_relative(tree.root()));
  } catch (const input_error& error) {
    inform(fmt::format("warning: the revision's list of experiments can't be read: {}",
                       replace_all(error.what(), tree.root().string() + '/', "")));
  }
  return places;
}

version versions::read(git_checkout* tree, const std::optional<git_commit>& commit,
                       const experiment_listing* listing) const {
  version made;
  made.commit = commit;
  source_origin origin{repository_.root(), tree != nullptr ? tree->root() : "", environments()};
  const plugin_catalog plugins =
      read_plugins(tree != nullptr ? tree->root() : repository_.root(), made);
  commit_reader reader(std::move(origin), tree, plugins, choice_);
  reader.add(transformed(current_,
                         [&](const experiment& each) {
                           return std::pair(&each, in_repository(each.info.path));
                         }),
             made);
  if (tree != nullptr && listing != nullptr)
    reader.add_lost(listed_places(*tree, *listing), listing->names, made);
  return made;
}

}  // namespace gpusweep
