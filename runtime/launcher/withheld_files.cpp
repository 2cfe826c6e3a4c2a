#include "launcher/withheld_files.hpp"

#include <sys/stat.h>
#include <cerrno>
#include <fstream>
#include <sstream>

#include "launcher/stopped_call.hpp"
#include "protocol/launcher.hpp"
#include "support/strings.hpp"
#include "support/system.hpp"

namespace gpusweep {
namespace launcher {
namespace {

const off_t most_copied_bytes = off_t(1) << 28U;

withheld_files::answer permitted() {
  return {true, "", 0};
}

withheld_files::answer giving(long result) {
  return {false, "", result};
}

bool is_within_any(std::string path, const path_set& folders) {
  for (; !path.empty(); path.erase(path.rfind('/'))) {
    if (folders.count(path) != 0) return true;
  }
  return false;
}

// 0 if there is no such file.
mode_t kind_of_file(const std::string& path) {
  struct stat status = {};
  return lstat(path.c_str(), &status) == 0 ? status.st_mode & S_IFMT : 0;
}

}  // namespace

withheld_files::withheld_files(const std::string& list) {
  std::istringstream entries(list);
  std::getline(entries, own_, '\0');
  std::getline(entries, shadow_, '\0');
  for (std::string each; std::getline(entries, each, '\0');) hidden_.insert(each);
}

withheld_files::answer withheld_files::to(act what, const std::string& path, bool follows_link,
                                          bool creates) {
  const std::string real = real_name(path, follows_link);
  if (hidden_.count(real) != 0) return to_hidden(what, real, creates);
  const bool is_of_system =
      is_within_any(real, {"/dev", "/proc"}) && !is_within_any(real, {"/dev/shm"});
  if (is_of_system || what == act::listing || is_within_any(real, {own_})) return permitted();
  return in_shadow(what, real, follows_link);
}

// A database is opened to write even where it is only read, so it gets an empty file to fill.
withheld_files::answer withheld_files::to_hidden(act what, const std::string& path, bool creates) {
  if (what == act::making_folder) {
    hidden_.erase(path);
    return giving(0);
  }
  if (what == act::replacing && creates) {
    made_ = path;
    return giving(-EACCES);
  }
  if (kind_of_file(shadow_ + path) == S_IFREG) return {true, shadow_ + path, 0};
  const double patience_us = 1e6;
  if (last_sought_.empty()) since_first_miss_ = sdk::stopwatch();
  late_misses_ += since_first_miss_.elapsed_us() > patience_us ? 1 : 0;
  last_sought_ = path;
  if (what != act::updating || !creates) return giving(what == act::listing ? 0 : -ENOENT);
  sdk::make_directories(sdk::directory_of(shadow_ + path));
  return {true, shadow_ + path, 0};
}

withheld_files::answer withheld_files::in_shadow(act what, const std::string& path,
                                                 bool follows_link) {
  const std::string twin = shadow_ + path;
  // The program may have made a link there, which leads out again.
  const std::string target = real_name(twin, follows_link);
  if (!sdk::starts_with(target, shadow_ + '/')) {
    const answer further = to(what, target, follows_link);
    return further.is_made && further.path.empty() ? answer{true, target, 0} : further;
  }
  const mode_t real = is_within_any(path, removed_) ? 0 : kind_of_file(path);
  // The shadow has the folders above its files too.
  const bool has_twin = kind_of_file(twin) != 0 && real != S_IFDIR;
  if (what == act::removing || what == act::moving_away) removed_.insert(path);
  if (has_twin) return {true, twin, 0};
  const bool creates =
      what == act::updating || what == act::replacing || what == act::making_folder;
  if (real == 0 && !creates) return giving(-ENOENT);
  if (what == act::looking) return permitted();
  if (what == act::touching || what == act::removing) return giving(0);
  if (what == act::making_folder && real != 0) return giving(-EEXIST);
  const std::string folder = sdk::directory_of(path);
  if (kind_of_file(folder) == 0 && kind_of_file(shadow_ + folder) == 0) return giving(-ENOENT);
  sdk::make_directories(real == S_IFDIR ? twin : shadow_ + folder);
  const bool keeps_contents = real == S_IFREG && what != act::replacing;
  if (keeps_contents && !copy_to_shadow(path)) return giving(-EACCES);
  if (!keeps_contents && real != S_IFDIR && real != 0) sdk::write_file(twin, "");
  return {true, twin, 0};
}

bool withheld_files::copy_to_shadow(const std::string& path) const {
  struct stat status = {};
  const std::ifstream from(path, std::ios::binary);
  if (!from || stat(path.c_str(), &status) != 0 || status.st_size > most_copied_bytes) return false;
  std::ofstream(shadow_ + path, std::ios::binary) << from.rdbuf();
  return true;
}

// Until it misses a file, it only turns to its own processes, as it usually does. Afterwards it may
// be about to fetch what it makes that file from.
withheld_files::answer withheld_files::to_connection(bool is_of_network) {
  if (last_sought_.empty()) return permitted();
  if (is_of_network) made_ = last_sought_;
  return giving(-ECONNREFUSED);
}

void withheld_files::note_findings(path_set& opened) const {
  if (!made_.empty()) opened.insert(protocol::remade_mark + made_);
}

}  // namespace launcher
}  // namespace gpusweep
