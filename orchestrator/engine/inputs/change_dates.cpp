#include "engine/inputs/change_dates.hpp"

#include <sys/stat.h>
#include <cmath>
#include <cstdlib>

#include "base/git/git_command.hpp"
#include "base/utc.hpp"

namespace gpusweep {
namespace {

// Infinite if there is no such file.
double date_of_file(const std::string& path, timespec stat::* which) {
  struct stat status = {};
  if (stat(path.c_str(), &status) != 0) return HUGE_VAL;
  return static_cast<double>((status.*which).tv_sec) +
         static_cast<double>((status.*which).tv_nsec) / 1e9;
}

double date_of_stored(const std::string& iso_time) {
  if (iso_time.empty()) return 0;
  const auto point = iso_time.find('.');
  return static_cast<double>(seconds_of(iso_time).count()) +
         (point == std::string::npos ? 0 : std::strtod(&iso_time[point], nullptr));
}

// The end of the second in which each file last changed on the branch, also by a merge.
std::map<std::string, double> dates_of_commits(const git_repository& repository,
                                               const std::string& since) {
  std::map<std::string, double> all;
  double date = 0;
  for (const std::string& each :
       lines_of(ask_git(repository.root(),
                        {"log", "-z", "-m", "--first-parent", "--root", "--no-renames",
                         "--name-only", "--no-show-signature", "--format=/%ct", "--ignore-missing",
                         "HEAD", "^" + since, "--"}),
                '\0')) {
    if (each.starts_with('/')) {
      date = std::strtod(&each[1], nullptr) + 1;
    } else {
      all.try_emplace(each.substr(each.starts_with('\n') ? 1 : 0), date);
    }
  }
  return all;
}

}  // namespace

// Another clone may have had a commit before this one, and may have installed it. A commit that is
// older than that night has still arrived after it.
change_dates::change_dates(const git_repository& repository, const run_info& night,
                           const std::set<std::string>& changed) {
  std::map<std::string, double> committed = dates_of_commits(repository, night.git_commit);
  for (const std::string& path : repository.changed_paths("HEAD", "")) committed.erase(path);
  const double start = date_of_stored(night.started_at);
  const double end = std::max(start, date_of_stored(night.finished_at));
  for (const std::string& path : changed) {
    const double written = date_of_file(repository.root() / path, &stat::st_mtim);
    if (const auto commit = committed.find(path); commit != committed.end()) {
      dates_[path] = std::max(std::min(written, commit->second), end);
    } else if (!std::isinf(written) && (written > start || !night.is_judged)) {
      dates_[path] = written;
    }
  }
}

bool change_dates::is_older(const program_reads& reads, const std::string& shared,
                            const std::string& source) const {
  const auto changed = dates_.find(source);
  if (changed == dates_.end()) return false;
  if (const auto seen = reads.dates.find(shared); seen != reads.dates.end())
    return seen->second < changed->second;
  const bool is_file = shared.starts_with('/') && !reads.servers.contains(shared);
  return !is_file || date_of_file(shared, &stat::st_ctim) < changed->second;
}

}  // namespace gpusweep
