#include "sdk/program/cell_files.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>
#include <algorithm>
#include <cstdio>
#include <fstream>
#include <map>
#include <stdexcept>

#include "support/failure.hpp"
#include "support/strings.hpp"
#include "support/system_files.hpp"

namespace gpusweep {
namespace sdk {
namespace {

// Beside a copy.
const char* const listing_suffix = ".listing";  // as it was built; absent while files are moved
const char* const user_suffix = ".user";        // names the cell whose files it may hold
const char* const altered_suffix = ".altered";  // a cell has changed a file that it was built with

// Among a cell's files, which are named by their number in it.
const char* const paths_file = "/paths";

// The state of each path below a directory, which changes whenever the file does.
using listing = std::map<std::string, std::string>;
using change_time = std::pair<std::time_t, long>;

void list_below(const std::string& root, const std::string& directory, listing& into,
                change_time& newest) {
  for (const std::string& name : names_in_directory(root + directory)) {
    const std::string path = concat(directory, '/', name);
    struct stat status = {};
    if (lstat((root + path).c_str(), &status) != 0) continue;
    std::string& state = into[path];
    state = std::to_string(status.st_mode);
    if (S_ISDIR(status.st_mode)) {
      list_below(root, path, into, newest);
      continue;
    }
    state += concat(' ', status.st_ino, ' ', status.st_size, ' ', status.st_ctim.tv_sec, ' ',
                    status.st_ctim.tv_nsec);
    newest = std::max(newest, change_time(status.st_ctim.tv_sec, status.st_ctim.tv_nsec));
  }
}

// Files are dated by a coarse clock, so it waits until a further change would get another date.
void write_listing(const std::string& root) {
  listing all;
  change_time newest;
  list_below(root, "", all, newest);
  std::string text;
  for (const listing::value_type& each : all) text += each.first + '\0' + each.second + '\0';
  const std::string path = root + listing_suffix;
  write_file(path, text);
  struct stat status = {};
  for (int waited_ms = 0; waited_ms < 2000 && stat(path.c_str(), &status) == 0; ++waited_ms) {
    if (change_time(status.st_ctim.tv_sec, status.st_ctim.tv_nsec) > newest) return;
    poll(nullptr, 0, 1);
    utimensat(AT_FDCWD, path.c_str(), nullptr, 0);
  }
}

listing read_listing(const std::string& root) {
  listing all;
  std::ifstream file(root + listing_suffix, std::ios::binary);
  for (std::string path; std::getline(file, path, '\0');) std::getline(file, all[path], '\0');
  return all;
}

// What has been created, changed or removed. A directory stands for all that it holds.
std::vector<std::string> changes_since(const listing& built, const std::string& root) {
  listing now;
  change_time newest;
  list_below(root, "", now, newest);
  for (const listing::value_type& each : built) now.emplace(each.first, "");
  const auto differs = [&](const std::string& path) -> bool {
    const auto before = built.find(path);
    return !path.empty() && (before == built.end() || before->second != now.at(path));
  };
  std::vector<std::string> paths;
  for (const listing::value_type& each : now) {
    bool is_outermost = differs(each.first);
    for (std::string above = each.first; is_outermost && !above.empty();) {
      above.erase(above.rfind('/'));
      is_outermost = !differs(above);
    }
    if (is_outermost) paths.push_back(each.first);
  }
  return paths;
}

// A path that isn't there is one that the cell has removed. Only a directory that may be written to
// can be moved.
bool move_if_there(const std::string& from, const std::string& to) {
  struct stat status = {};
  if (lstat(from.c_str(), &status) != 0) return true;
  const bool is_read_only = S_ISDIR(status.st_mode) && (status.st_mode & S_IWUSR) == 0;
  if (is_read_only) chmod(from.c_str(), status.st_mode | S_IWUSR);
  const bool has_moved = std::rename(from.c_str(), to.c_str()) == 0;
  if (is_read_only) chmod(to.c_str(), status.st_mode);
  return has_moved;
}

}  // namespace

cell_files::cell_files(const program_job& job, const settings& options)
    : options_(&options),
      root_(real_path(options.text("scratch")) + '/' + job.copy_name),
      name_(job.copy_name + '-' + job.cell) {}

void cell_files::copy_whole(const std::string& from, const std::string& to) const {
  const execution done = executor(*options_).run({{"cp", "-a", from, to}, {}}, "/");
  if (!done.failure.empty())
    throw std::runtime_error("can't copy the program's files: cp " + done.failure +
                             done.last_words);
}

void cell_files::note_build() const {
  unlink((root_ + user_suffix).c_str());
  remove_tree(root_ + originals_suffix);
  if (file_exists(root_ + altered_suffix)) copy_whole(root_, root_ + originals_suffix);
  write_listing(root_);
}

bool cell_files::is_last_user() const {
  return read_text(root_ + user_suffix) == name_;
}

bool cell_files::is_as_built() const {
  return file_exists(root_ + listing_suffix);
}

std::string cell_files::put_away(const std::string& shelf) const {
  const std::string user = read_text(root_ + user_suffix);
  if (user.empty() || !is_as_built()) return "";
  const listing built = read_listing(root_);
  const std::vector<std::string> paths = changes_since(built, root_);
  unlink((root_ + (paths.empty() ? user_suffix : listing_suffix)).c_str());
  if (paths.empty()) return "";

  unlink((root_ + user_suffix).c_str());
  std::string place = shelf + '/' + user;
  remove_tree(place);
  write_file(place + paths_file, joined(paths, std::string(1, '\0')));
  const bool has_originals = file_exists(root_ + originals_suffix);
  bool is_whole = true;
  for (std::size_t i = 0; i < paths.size(); ++i) {
    if (!move_if_there(root_ + paths[i], concat(place, '/', i))) {
      remove_tree(place);
      return "";
    }
    if (built.count(paths[i]) == 0) continue;
    if (has_originals) copy_whole(root_ + originals_suffix + paths[i], root_ + paths[i]);
    is_whole = has_originals;
  }
  if (is_whole) {
    write_listing(root_);
  } else {
    write_file(root_ + altered_suffix, "");
  }
  return place;
}

void cell_files::take_copy(const std::string& place) const {
  if (!place.empty()) {
    // A worker that is killed meanwhile leaves a copy that is built again.
    const std::string listed = root_ + listing_suffix;
    move_if_there(listed, listed + '~');
    std::ifstream file(place + paths_file, std::ios::binary);
    std::size_t number = 0;
    for (std::string path; std::getline(file, path, '\0');) {
      remove_tree(root_ + path);
      move_if_there(concat(place, '/', number++), root_ + path);
    }
    remove_tree(place);
    move_if_there(listed + '~', listed);
  }
  write_file(root_ + user_suffix, name_);
}

}  // namespace sdk
}  // namespace gpusweep
