#include "sdk/program/withholding.hpp"

#include <sys/stat.h>
#include <unistd.h>
#include <algorithm>
#include <array>
#include <map>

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

std::string without_digits(std::string path) {
  path.erase(std::remove_if(path.begin(), path.end(), [](char c) { return '0' <= c && c <= '9'; }),
             path.end());
  return path;
}

// A data set may have thousands of files. While there are too many groups, the most numerous that
// are alike become one. So a file that is unlike the others keeps a try of its own.
std::vector<path_set> groups_of(const path_set& files) {
  const std::size_t most_groups = 32;
  const std::array<std::string (*)(const std::string&), 3> likenesses = {
      {[](const std::string& path) { return without_digits(path); },
       [](const std::string& path) { return directory_of(path) + '/' + ending_of(path); },
       [](const std::string& path) { return ending_of(path); }}};
  std::vector<path_set> groups;
  for (const std::string& each : files) groups.push_back({each});
  for (const auto likeness : likenesses) {
    std::map<std::string, std::vector<path_set>> by_likeness;
    for (path_set& each : groups) by_likeness[likeness(*each.begin())].push_back(std::move(each));
    std::multimap<std::size_t, std::vector<path_set>*, std::greater<std::size_t>> by_number;
    for (auto& each : by_likeness) by_number.emplace(each.second.size(), &each.second);
    std::size_t count = groups.size();
    groups.clear();
    for (const auto& alike : by_number) {
      const bool joins = count > most_groups;
      count -= joins ? alike.first - 1 : 0;
      if (joins) groups.emplace_back();
      for (const path_set& each : *alike.second) {
        if (!joins) groups.emplace_back();
        groups.back().insert(each.begin(), each.end());
      }
    }
  }
  return groups;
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

// As a database that it has filled, or a cache that gets a new name each time.
bool has_made_its_like(const path_set& files, const file_log& usual, const std::string& shadow) {
  std::set<std::pair<std::string, std::string>> kinds;
  for (const std::string& each : files) kinds.emplace(directory_of(each), ending_of(each));
  for (const path_set* paths : {&usual.written, &usual.appended}) {
    for (const std::string& each : *paths) {
      if (files.count(each) == 0) kinds.erase({directory_of(each), ending_of(each)});
    }
  }
  path_set like = files;
  for (const auto& kind : kinds) {
    for (const std::string& name : names_in_directory(shadow + kind.first)) {
      if (ending_of('/' + name) == kind.second) like.insert(concat(kind.first, '/', name));
    }
  }
  return std::any_of(like.begin(), like.end(), [&](const std::string& each) {
    struct stat status = {};
    return stat((shadow + each).c_str(), &status) == 0 && S_ISREG(status.st_mode) &&
           status.st_size > 0;
  });
}

}  // namespace

path_set made_if_missing(const path_set& files, const file_log& usual, const std::string& scratch,
                         const executor& starter, const withheld_execution& execute) {
  const std::string list_path = scratch + "/withheld";
  const std::string log_path = scratch + "/withheld-log";
  const std::string shadow = scratch + "/shadow";
  const executor withholder =
      starter.with_launcher_variables({concat(protocol::launcher_log, '=', log_path),
                                       concat(protocol::launcher_withheld, '=', list_path)});
  const auto makes = [&](const path_set& group, const path_set& signs) -> bool {
    std::string list = concat(scratch, '\0', shadow, '\0');
    for (const path_set* paths : {&group, &signs}) {
      for (const std::string& path : *paths) list += path + '\0';
    }
    write_file(list_path, list);
    unlink(log_path.c_str());
    make_directories(shadow);
    const execution done = execute(withholder);
    if (!file_exists(log_path)) throw std::runtime_error(done.failure);
    const bool has_made =
        !file_log(log_path).remade.empty() || has_made_its_like(group, usual, shadow);
    remove_tree(shadow);
    return has_made;
  };
  path_set made;
  for (const path_set& group : groups_of(files)) {
    const path_set signs = signs_of(group, usual, scratch);
    if (makes(group, {}) || (!signs.empty() && makes(group, signs)))
      made.insert(group.begin(), group.end());
  }
  return made;
}

}  // namespace sdk
}  // namespace gpusweep
