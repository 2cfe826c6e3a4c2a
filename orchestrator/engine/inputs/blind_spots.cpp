#include "engine/inputs/blind_spots.hpp"

#include <fmt/format.h>

#include "base/git/git_command.hpp"
#include "base/system/paths.hpp"
#include "engine/inputs/file_kinds.hpp"

namespace gpusweep {
namespace {

namespace fs = std::filesystem;

// The places in the repository that the command, or a target's `env`, names by their whole path. A
// server that the program talks to, such as Docker's, may read them unobserved.
std::set<std::string> places_named(const subject_spec& subject, const cell& which,
                                   const versions& sources) {
  const fs::path& root = sources.repository().root();
  std::set<std::string> places;
  const auto add = [&](const std::string& text) {
    const std::string& start = root.native();
    for (auto at = text.find(start); at != std::string::npos; at = text.find(start, at + 1)) {
      const auto end = text.find_first_of(" \t\r\n'\":;,)", at + start.size());
      const fs::path path = normal_path(text.substr(at, end - at));
      if (is_within(path, root)) places.insert(path.lexically_relative(root));
    }
  };
  // A compiler's variables are followed where its inputs are listed.
  if (!subject.is_process()) return places;
  for (const auto& variables : sources.environments()) {
    for (const auto& [name, value] : variables) add(value);
  }
  for (const std::string& each : subject.words_of(which)) add(each);
  return places;
}

}  // namespace

std::string blind_spots::of(const experiment& today, const cell& which) {
  const manifest& plugin = *today.plugin;
  if (std::string cause = plugin.subject->lack_of_inputs(); !cause.empty()) return cause;
  if (std::string cause = reached_from_outside(*plugin.subject, which); !cause.empty())
    return cause;
  if (!is_shipped(plugin) && !b_->own_plugins.contains(plugin.name) &&
      !sources_->in_repository(plugin.directory).starts_with("../") && !changed_paths().empty()) {
    return fmt::format("both sides run the same build of {}, since git has no plugin.yaml for it",
                       plugin.name);
  }
  return "";
}

const std::vector<std::string>& blind_spots::changed_paths() {
  if (!changed_paths_) {
    changed_paths_ = sources_->repository().changed_paths(a_->commit ? a_->commit->hash : "HEAD",
                                                          b_->commit ? b_->commit->hash : "");
  }
  return *changed_paths_;
}

std::set<std::string> blind_spots::changed_files() {
  std::set<std::string> all(changed_paths().begin(), changed_paths().end());
  for (const experiment& each : sources_->current())
    all.erase(sources_->in_repository(each.info.path));
  std::erase_if(all, [&](const std::string& path) {
    const fs::path whole = sources_->repository().root() / path;
    return (path.starts_with(".git") && is_prose_or_settings(path)) || whole.stem() == "gpusweep" ||
           is_within(whole, library_directory());
  });
  return all;
}

std::set<std::string> blind_spots::changed_sources() {
  std::set<std::string> all = changed_files();
  std::erase_if(all, is_documentation);
  return all;
}

std::array<std::string, 2> blind_spots::texts_of(const std::string& path) const {
  const fs::path& root = sources_->repository().root();
  const auto at = [&](const std::string& commit) {
    return ask_git(root, {"cat-file", "blob", commit + ':' + path}).output;
  };
  return {at(a_->commit ? a_->commit->hash : "HEAD"),
          b_->commit ? at(b_->commit->hash) : start_of_file(root / path, std::string::npos)};
}

std::string blind_spots::reached_from_outside(const subject_spec& subject, const cell& which) {
  for (const std::string& place : places_named(subject, which, *sources_)) {
    const auto [known, is_new] = by_reached_path_.try_emplace(place);
    const auto is_there = [&](const std::string& path) {
      return is_within_any(path, std::set{place});
    };
    if (is_new && std::ranges::any_of(changed_paths(), is_there)) {
      known->second = fmt::format(
          "both sides use the working tree's {}, since it is named by its whole path; "
          "list it in `files`, and name it relative to the experiment",
          place);
    }
    if (!known->second.empty()) return known->second;
  }
  return "";
}

std::string blind_spots::path_of(const experiment& of, const std::string& name) const {
  return (fs::path(sources_->in_repository(of.info.path)).parent_path() / name).lexically_normal();
}

std::vector<std::string> blind_spots::shared_inputs(const experiment& today) const {
  std::vector<std::string> paths;
  for (const kernel_file& each : today.info.files) {
    if (std::string path = path_of(today, each.path); sources_->shared_files().contains(path))
      paths.push_back(std::move(path));
  }
  return paths;
}

}  // namespace gpusweep
