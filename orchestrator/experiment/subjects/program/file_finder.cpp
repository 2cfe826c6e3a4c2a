#include "experiment/subjects/program/file_finder.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/git/git.hpp"
#include "base/git/git_command.hpp"
#include "base/system/files.hpp"
#include "base/system/paths.hpp"
#include "base/text.hpp"

namespace gpusweep {
namespace {

namespace fs = std::filesystem;

// A database holds all that was ever measured, and every run changes it.
bool is_of_a_database(const fs::path& file) {
  const std::string name = file.string();
  for (const std::string_view tail : {"", "-wal", "-shm", "-journal"}) {
    if (name.ends_with(tail) && is_our_database(name.substr(0, name.size() - tail.size())))
      return true;
  }
  return name.ends_with(".nightly.lock") || name.ends_with(".nightly.log") ||
         file.filename().string().starts_with("gpusweep.db");
}

// Editors leave links that lead nowhere, and servers leave sockets.
bool can_travel(const fs::directory_entry& entry) {
  std::error_code dangling;
  return entry.path().filename() != ".git" &&
         (entry.is_directory(dangling) ||
          (entry.is_regular_file(dangling) && !is_of_a_database(entry.path())));
}

// "../gen/config.h" may be any path that ends in "/gen/config.h".
std::string tail_of(const std::string& included) {
  std::string name = fs::path(included).lexically_normal();
  while (name.starts_with("../")) name.erase(0, 3);
  return '/' + name;
}

}  // namespace

file_finder::file_finder(const fs::path& directory)
    : directory_(fs::canonical(directory)), top_(directory_), repository_(repository_of(top_)) {}

bool file_finder::add_entry(const std::string& text) {
  if (text.empty() || text.starts_with('/') || text.find('\0') != std::string::npos) {
    throw input_error(
        fmt::format("{} is no path relative to this file; what a target has already needs no "
                    "entry in `files`",
                    json_quote(text)));
  }
  const fs::path place = normal_path(directory_ / text);
  if (!fs::is_regular_file(place) && !fs::is_directory(place)) {
    const bool is_glob = text.find_first_of("*?") != std::string::npos;
    throw input_error(fmt::format("there is no file or directory {}{}", place.string(),
                                  is_glob ? "; `files` takes no wildcards" : ""));
  }
  const bool is_unbounded = !repository_ && !is_within(place, directory_);
  bound_ = repository_.value_or(is_unbounded ? place : directory_);
  while (!is_within(place, top_)) top_ = top_.parent_path();
  add(place, true);
  return is_unbounded;
}

void file_finder::add(const fs::path& place, bool is_entry) {
  const std::string path = place.lexically_relative(directory_);
  if (files_.contains(path) || directories_.contains(path)) return;
  const fs::path real = fs::canonical(place);
  if (!is_within(place, bound_) || !is_within(real, bound_)) {
    throw input_error(fmt::format("{} leads to {}, which is outside {}{}", path, real.string(),
                                  repository_ ? "the repository " : "", bound_.string()));
  }
  if (files_.size() + directories_.size() >= most_program_files) {
    throw input_error(fmt::format("`files` may hold {} files and directories, and {} is one more",
                                  most_program_files, path));
  }
  if (fs::is_directory(real)) {
    add_directory(place, real, is_entry);
    return;
  }
  files_[path] = real;
  if (is_entry) ask_git_about(real.parent_path());
  for (fs::path at = real; at != at.root_path(); at = at.parent_path()) {
    if (ignored_.contains(at)) ignored_files_.insert(path);
  }
  bytes_ += fs::file_size(real);
  if (bytes_ > most_program_bytes) {
    throw input_error(fmt::format(
        "with {}, `files` is over its limit of {} GiB; keep large data on the target, and give "
        "the program its path there",
        path, most_program_bytes >> 30U));
  }
}

void file_finder::ask_git_about(const fs::path& directory) {
  if (asked_.insert(directory).second) ignored_.merge(ignored_below(directory));
}

void file_finder::add_directory(const fs::path& place, const fs::path& real, bool is_entry) {
  if (!entered_.insert(real).second) {
    throw input_error(fmt::format("{} is a link to a directory that holds it",
                                  place.lexically_relative(directory_).string()));
  }
  directories_.insert(place.lexically_relative(directory_));
  if (is_entry || fs::is_symlink(place) || fs::exists(real / ".git")) ask_git_about(real);
  for (const fs::directory_entry& child : fs::directory_iterator(place)) {
    if (!can_travel(child)) continue;
    if (ignored_.contains(real / child.path().filename())) {
      left_behind_.insert(child.path());
    } else {
      add(child.path(), false);
    }
  }
  entered_.erase(real);
}

void file_finder::take_ignored(const fs::path& place) {
  bound_ = repository_.value_or(directory_);
  add(place, true);
}

void file_finder::add_if_ignored(const std::string& path) {
  const fs::path place = (directory_ / path).lexically_normal();
  const auto holds_it = [&](const fs::path& left) { return is_within(place, left); };
  if (std::error_code no_path; fs::exists(place, no_path) &&
                               std::ranges::any_of(left_behind_, holds_it) &&
                               can_travel(fs::directory_entry(place)))
    take_ignored(place);
}

const std::multimap<std::string, fs::path>& file_finder::left_files() {
  if (left_files_) return *left_files_;
  auto& all = left_files_.emplace();
  for (const fs::path& left : left_behind_) {
    if (!fs::is_directory(left)) all.emplace(left.filename(), left);
    if (!fs::is_directory(fs::symlink_status(left))) continue;
    for (const fs::directory_entry& each :
         fs::recursive_directory_iterator(left, fs::directory_options::skip_permission_denied)) {
      if (each.is_regular_file() && !each.is_symlink()) all.emplace(each.path().filename(), each);
    }
  }
  return all;
}

// An ignored directory may hold a whole toolchain, or a build's copies of the program's headers. So
// it gives only what is named in quotes, and is nowhere else.
void file_finder::add_included(const std::string& name, bool is_quoted) {
  const std::string tail = tail_of(name);
  const auto is_meant = [&](const fs::path& path) { return ('/' + path.string()).ends_with(tail); };
  for (const fs::path& left : left_behind_) {
    if (is_meant(left) && fs::is_regular_file(left)) take_ignored(left);
  }
  if (!is_quoted || std::ranges::any_of(files_, [&](auto& each) { return is_meant(each.second); }))
    return;
  const auto [first, last] = left_files().equal_range(fs::path(name).filename());
  for (const auto& [file_name, path] : std::ranges::subrange(first, last)) {
    if (is_meant(path)) take_ignored(path);
  }
}

}  // namespace gpusweep
