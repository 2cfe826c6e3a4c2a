#include "experiment/kernel_files.hpp"

#include <fmt/format.h>

#include "base/files.hpp"
#include "base/uuid.hpp"

namespace gpusweep {

namespace fs = std::filesystem;

std::vector<inclusion> inclusions_in(const std::string& text) {
  std::vector<inclusion> all;
  for (const std::string& line : split(replace_all(text, "\xEF\xBB\xBF", ""), '\n')) {
    std::string_view rest = trim(line);
    if (!rest.starts_with('#') || !trim(rest.substr(1)).starts_with("include")) continue;
    rest = trim(trim(rest.substr(1)).substr(7));
    const std::size_t end = rest.find_first_of("\">", 1);
    if (end == std::string_view::npos || (rest[0] != '"' && rest[0] != '<')) continue;
    all.push_back({std::string(rest.substr(1, end - 1)), rest[0] == '"'});
  }
  return all;
}

kernel_files::kernel_files(const std::string& experiment_path,
                           const std::vector<kernel_file>* stored)
    : directory_(fs::absolute(experiment_path).parent_path().lexically_normal()), stored_(stored) {}

std::string kernel_files::path_in(const yaml::node& given, std::string_view what) const {
  const std::string& text = given.scalar(what);
  if (text.empty() || text.find_first_of("\"\n") != std::string::npos) {
    given.fail(fmt::format("{} is no usable path", json_quote(text)));
  }
  const fs::path path = fs::path(text).lexically_normal();
  return (path.is_absolute() ? path.lexically_relative(directory_) : path).string();
}

const kernel_file* kernel_files::stored(const std::string& path) const {
  if (stored_ == nullptr) return nullptr;
  const auto found = std::ranges::find(*stored_, path, &kernel_file::path);
  return found == stored_->end() ? nullptr : &*found;
}

bool kernel_files::has_source(const std::string& path) const {
  std::error_code unreadable;
  return stored_ != nullptr ? stored(path) != nullptr
                            : fs::is_regular_file(directory_ / path, unreadable);
}

const kernel_file& kernel_files::read(const std::string& path, bool is_source) {
  if (const auto known = files_.find(path); known != files_.end()) return known->second;
  const kernel_file* before = stored(path);
  if (before != nullptr && before->bytes) return files_[path] = *before;

  const fs::path file = (directory_ / path).lexically_normal();
  std::error_code error;
  const std::uintmax_t size = fs::file_size(file, error);
  if (error) throw input_error(fmt::format("can't read {}: {}", file.string(), error.message()));
  if (is_source) source_bytes_ += size;
  if (source_bytes_ > most_source_bytes || size > most_data_bytes) {
    throw input_error(fmt::format(
        "{} is too large: the limits are {} MiB of sources, and {} MiB for each data file", path,
        most_source_bytes >> 20U, most_data_bytes >> 20U));
  }
  kernel_file made{path, "", nullptr, is_source};
  try {
    made.bytes = std::make_shared<const std::string>(read_whole(file));
  } catch (const environment_error& cause) {
    throw input_error(cause.what());
  }
  made.digest = uuid_of(*made.bytes);
  if (before != nullptr && before->digest != made.digest)
    throw input_error(path + " has changed since the run began; start a new run");
  return files_[path] = std::move(made);
}

std::string kernel_files::add_data(const yaml::node& given, std::set<std::string>& paths) {
  const std::string path = path_in(given, "file");
  paths.insert(given.locate([&] { return read(path, false).path; }));
  return path;
}

std::string kernel_files::add_source(const yaml::node& given,
                                     const std::vector<std::string>& include_dirs,
                                     std::set<std::string>& paths) {
  const std::string path = path_in(given, "source");
  given.locate([&] { add_with_includes(path, include_dirs, paths); });
  return path;
}

void kernel_files::add_with_includes(const std::string& path,
                                     const std::vector<std::string>& include_dirs,
                                     std::set<std::string>& paths) {
  if (!paths.insert(path).second) return;
  for (const auto& [name, is_quoted] : inclusions_in(*read(path, true).bytes)) {
    if (name.starts_with('/')) {
      throw input_error(fmt::format(
          "{} includes {}, which other machines won't have there; use `include_dirs`", path, name));
    }
    std::vector<fs::path> places(include_dirs.begin(), include_dirs.end());
    if (is_quoted) places.insert(places.begin(), fs::path(path).parent_path());
    for (const fs::path& place : places) {
      const std::string included = (place / name).lexically_normal().string();
      if (!has_source(included)) continue;
      add_with_includes(included, include_dirs, paths);
      break;
    }
  }
}

}  // namespace gpusweep
