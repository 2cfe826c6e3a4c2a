#include "sdk/jit/build_inputs.hpp"

#include <sys/stat.h>
#include <unistd.h>
#include <algorithm>
#include <cstdint>
#include <sstream>

#include "kernel_spec/source/compiler_options.hpp"
#include "support/failure.hpp"
#include "support/strings.hpp"
#include "support/system.hpp"

namespace gpusweep {
namespace sdk {
namespace {

const char presence_aspect = 'p';
const char contents_aspect = 'c';
const char names_aspect = 'n';

const std::size_t most_watched_paths = 100000;
const off_t most_hashed_bytes = off_t(4) << 20U;

// A worker's programs share hundreds of headers. A file that has just changed may change again
// within the same tick of its clock, so it is read each time.
std::string hash_of_file(const std::string& path, const struct stat& status) {
  if (status.st_ctim.tv_sec + 2 >= std::time(nullptr)) return hash_of(read_file(path));
  static std::map<std::string, std::string> known;
  std::string& hash = known[concat(status.st_ino, ' ', status.st_ctim.tv_sec, '.',
                                   status.st_ctim.tv_nsec, ' ', path)];
  if (hash.empty()) hash = hash_of(read_file(path));
  return hash;
}

// Contents rather than times, as far as that is quick: the nodes of a cluster share the cache, and
// each has its own copy of the system's headers.
std::string state_of(char aspect, const std::string& path) {
  struct stat status = {};
  if (stat(path.c_str(), &status) != 0) return "absent";
  if (aspect == names_aspect) return hash_of(joined(names_in_directory(path), "/"));
  if (!S_ISREG(status.st_mode)) return "folder";
  if (aspect == presence_aspect || access(path.c_str(), R_OK) != 0) return "file";
  if (status.st_size <= most_hashed_bytes) return hash_of_file(path, status);
  // `cp -p` keeps the time of modification. A shared library's code is no part of the build.
  const timespec& changed = is_shared_library(path) ? status.st_mtim : status.st_ctim;
  return concat(status.st_size, ' ', changed.tv_sec, '.', changed.tv_nsec);
}

}  // namespace

std::string hash_of(const std::string& bytes) {
  std::uint64_t hash = 0xCBF29CE484222325U;
  for (const char c : bytes) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001B3U;
  return concat(std::hex, hash);
}

// Files get their times from the coarse clock.
build_inputs::build_inputs(std::vector<std::string> own_folders)
    : own_folders_(std::move(own_folders)) {
  clock_gettime(CLOCK_REALTIME_COARSE, &began_);
}

bool build_inputs::is_own(const std::string& path) const {
  return std::any_of(own_folders_.begin(), own_folders_.end(),
                     [&](const std::string& each) { return starts_with(path + '/', each + '/'); });
}

void build_inputs::add(char aspect, const std::string& path) {
  if (is_own(path) || states_.count(aspect + path) != 0) return;
  states_[aspect + path] = state_of(aspect, path);
  // The compiler may have seen a file as it was before.
  struct stat status = {};
  if (stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) &&
      std::make_pair(status.st_ctim.tv_sec, status.st_ctim.tv_nsec) >=
          std::make_pair(began_.tv_sec, began_.tv_nsec))
    give_up();
  if (states_.size() > most_watched_paths) give_up();
}

void build_inputs::add_read(const std::string& path) {
  if (!is_own(path) && !file_exists(path)) give_up();
  add(contents_aspect, path);
}

bool build_inputs::add_tried(const std::string& path) {
  if (state_of(presence_aspect, path) == "file") {
    add(presence_aspect, path);
    return true;
  }
  // One missing folder stands for all that was sought in it.
  std::string missing = path;
  while (!file_exists(directory_of(missing)) && directory_of(missing) != missing)
    missing = directory_of(missing);
  if (!is_own(path)) add(presence_aspect, missing);
  return false;
}

void build_inputs::add_tree(const std::string& folder, bool with_contents) {
  if (is_own(folder)) return;
  add(names_aspect, folder);
  for (const std::string& name : names_in_directory(folder)) {
    if (!is_whole_) return;
    const std::string path = concat(folder, '/', name);
    if (state_of(presence_aspect, path) == "folder") {
      add_tree(path, with_contents);
    } else if (with_contents) {
      add(contents_aspect, path);
    }
  }
}

std::string build_inputs::text() const {
  std::string all;
  for (const auto& each : states_) (((all += each.first) += '\0') += each.second) += '\0';
  return all;
}

bool build_inputs::still_hold(const std::string& text) {
  std::istringstream fields(text);
  std::string state;
  for (std::string name; std::getline(fields, name, '\0') && std::getline(fields, state, '\0');) {
    if (name.empty() || state_of(name[0], name.substr(1)) != state) return false;
  }
  return true;
}

}  // namespace sdk
}  // namespace gpusweep
