#include "experiment/kernel_files.hpp"

#include <fmt/format.h>

#include "base/packed_data.hpp"
#include "base/system/files.hpp"
#include "support/system.hpp"

namespace gpusweep {

namespace fs = std::filesystem;

kernel_files::kernel_files(const std::string& experiment_path,
                           const std::vector<kernel_file>* stored, source_origin origin)
    : origin_(std::move(origin)), tree_(experiment_path, origin_), stored_(stored) {}

std::string kernel_files::path_in(const yaml::node& given, std::string_view what) const {
  const std::string& text = given.scalar(what);
  if (text.empty() || text.find_first_of("\"\n") != std::string::npos) {
    given.fail(fmt::format("{} is no usable path", json_quote(text)));
  }
  const fs::path path = fs::path(text).lexically_normal();
  return path.is_absolute() ? tree_.relative(path) : path.string();
}

const kernel_file* kernel_files::stored(const std::string& path) const {
  if (stored_ == nullptr) return nullptr;
  const auto found = std::ranges::find(*stored_, path, &kernel_file::path);
  return found == stored_->end() ? nullptr : &*found;
}

std::optional<std::string> kernel_files::stored_called(const std::string& name) const {
  for (const kernel_file& each : *stored_) {
    if (fs::path(each.path).filename() == name) return each.path;
  }
  return std::nullopt;
}

bool kernel_files::has_file(const std::string& path) const {
  std::error_code unreadable;
  return stored_ != nullptr ? stored(path) != nullptr
                            : fs::is_regular_file(tree_.on_disk(path), unreadable);
}

std::set<std::string> kernel_files::names_in(const std::string& folder) const {
  std::set<std::string> names;
  if (stored_ == nullptr) {
    for (const std::string& each : sdk::names_in_directory(tree_.on_disk(folder)))
      names.insert(each);
    return names;
  }
  for (const kernel_file& each : *stored_) {
    const fs::path way = fs::path(each.path).lexically_relative(folder);
    if (!way.empty() && way != "." && *way.begin() != "..") names.insert(*way.begin());
  }
  return names;
}

const kernel_file& kernel_files::read(const std::string& path, bool is_source) {
  if (const auto known = files_.find(path); known != files_.end()) return known->second;
  const kernel_file* before = stored(path);
  if (before != nullptr && before->bytes) return files_[path] = *before;

  const fs::path file = tree_.on_disk(path);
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
    made.bytes = std::make_shared<const std::string>(sdk::read_file(file));
  } catch (const std::system_error& cause) {
    throw input_error(cause.what());
  }
  made.digest = digest_of_data(*made.bytes);
  if (before != nullptr && before->digest != made.digest)
    throw input_error(path + " has changed since the run began; start a new run");
  return files_[path] = std::move(made);
}

std::string kernel_files::add_data(const yaml::node& given, std::set<std::string>& paths) {
  const std::string path = path_in(given, "file");
  paths.insert(given.locate([&] { return read(path, false).path; }));
  return path;
}

}  // namespace gpusweep
