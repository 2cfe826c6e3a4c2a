#include "sdk/program/withholding.hpp"

#include <unistd.h>
#include <algorithm>
#include <iterator>

#include "protocol/launcher.hpp"
#include "support/failure.hpp"
#include "support/strings.hpp"
#include "support/system_files.hpp"

namespace gpusweep {
namespace sdk {
namespace {

using path_set = std::set<std::string>;

std::string ending_of(const std::string& path) {
  const std::string name = path.substr(path.rfind('/'));
  if (contains(name + '.', ".so.")) return ".so";
  return contains(name, ".") ? name.substr(name.rfind('.')) : "";
}

// A data set may have thousands of files, and the command stops for each that it lacks.
path_set with_its_like(const std::string& path, const path_set& files) {
  const std::size_t most_tried_singly = 4;
  path_set like;
  std::copy_if(files.begin(), files.end(), std::inserter(like, like.end()),
               [&](const std::string& each) { return ending_of(each) == ending_of(path); });
  return like.size() > most_tried_singly ? like : path_set{path};
}

// A command may learn that its cache is there from the folder, or from an empty file beside it.
path_set signs_of(const path_set& files, const file_log& usual, const std::string& scratch) {
  path_set folders;
  for (const std::string& each : files) folders.insert(directory_of(each));
  path_set signs;
  for (const path_set* paths : {&usual.tested, &usual.listed}) {
    for (const std::string& path : *paths) {
      const bool is_general = starts_with(scratch, path + '/') || path == "/tmp" ||
                              path == environment_value("HOME") || starts_with(path, scratch);
      if (!is_general && usual.read.count(path) == 0 && usual.written.count(path) == 0 &&
          (folders.count(path) != 0 || folders.count(directory_of(path)) != 0) && file_exists(path))
        signs.insert(path);
    }
  }
  return signs;
}

// Those that it stands for.
path_set files_behind(const std::string& path, const path_set& files) {
  if (files.count(path) != 0) return {path};
  path_set behind;
  std::copy_if(files.begin(), files.end(), std::inserter(behind, behind.end()),
               [&](const std::string& each) {
                 return directory_of(each) == path || directory_of(each) == directory_of(path);
               });
  return behind;
}

}  // namespace

// All are withheld at first. A command that gives up may have done so for want of its true input,
// so it gets the last one that it has sought, and another try.
path_set made_if_missing(path_set files, const file_log& usual, const std::string& scratch,
                         const executor& starter, const withheld_execution& execute) {
  const std::string list_path = scratch + "/withheld";
  const std::string log_path = scratch + "/withheld-log";
  std::string writable = concat(protocol::written_mark, scratch, '\0');
  for (const path_set* paths : {&usual.written, &usual.appended}) {
    for (const std::string& path : *paths) writable += concat(protocol::written_mark, path, '\0');
  }
  const executor withholder =
      starter.with_launcher_variables({concat(protocol::launcher_log, '=', log_path),
                                       concat(protocol::launcher_withheld, '=', list_path)});
  path_set made;
  for (bool hides_signs = true; !files.empty();) {
    path_set hidden = hides_signs ? signs_of(files, usual, scratch) : path_set();
    hidden.insert(files.begin(), files.end());
    std::string list = writable;
    for (const std::string& path : hidden) list += path + '\0';
    write_file(list_path, list);
    unlink(log_path.c_str());
    execute(withholder);
    const file_log log(log_path);
    path_set settled;
    if (!log.remade.empty()) settled = files_behind(*log.remade.begin(), files);
    made.insert(settled.begin(), settled.end());
    if (settled.empty() && log.sought.empty()) break;
    if (settled.empty() && files.count(*log.sought.begin()) != 0)
      settled = with_its_like(*log.sought.begin(), files);
    if (settled.empty() && !hides_signs) break;
    hides_signs = hides_signs && !settled.empty();
    for (const std::string& path : settled) files.erase(path);
  }
  return made;
}

}  // namespace sdk
}  // namespace gpusweep
