#include "sdk/program/outside_products.hpp"

#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>
#include <algorithm>
#include <ctime>
#include <fstream>
#include <map>
#include <stdexcept>

#include "protocol/launcher.hpp"
#include "protocol/secrets.hpp"
#include "support/compiling.hpp"
#include "support/failure.hpp"
#include "support/strings.hpp"
#include "support/system_files.hpp"

namespace gpusweep {
namespace sdk {
namespace {

// In the scratch directory.
const char* const last_build_file = "/builds.last";         // names its copy
const char* const several_builds_file = "/builds.several";  // there has been more than one
const char* const sharing_file = "/builds.sharing";         // dated by the last that wrote outside
const char* const unobserved_file = "/builds.unobserved";   // one may have written anything

// Beside a copy. They outlast it.
const char* const products_suffix = ".products";  // what its builds have left outside
const char* const stamps_suffix = ".stamps";      // those of all copies, as its build left them
const char* const ahead_suffix = ".ahead";        // it was built beside others

// In the log of a program that may read more than the log shows.
const char* const any_file = "any";

// It tells one state of a file from another. The part after the slash is the time of any change,
// also of a mere link to it.
std::string stamp_of(const std::string& path) {
  struct stat status = {};
  if (lstat(path.c_str(), &status) != 0) return "none/";
  return concat(status.st_ino, ' ', status.st_size, ' ', status.st_mtim.tv_sec, ' ',
                status.st_mtim.tv_nsec, '/', status.st_ctim.tv_sec, ' ', status.st_ctim.tv_nsec);
}

std::set<std::string> products_in(const std::string& scratch) {
  std::set<std::string> all;
  for (const std::string& list : matching(scratch, concat('*', products_suffix))) {
    const file_log one(list);
    all.insert(one.read.begin(), one.read.end());
  }
  return all;
}

// Temporary files are gone by now.
bool is_lasting(const std::string& path) {
  struct stat status = {};
  return !starts_with(path, "/proc/") && !starts_with(path, "/sys/") &&
         lstat(path.c_str(), &status) == 0 &&
         (S_ISREG(status.st_mode) || S_ISLNK(status.st_mode) || S_ISDIR(status.st_mode));
}

// CMake's `install` and Python's compiled modules take a file for the same unless its time differs
// by a second.
void await_second_after(const std::string& path) {
  struct stat status = {};
  timespec now = {};
  if (stat(path.c_str(), &status) != 0 || clock_gettime(CLOCK_REALTIME, &now) != 0) return;
  const double passed_ms = 1e3 * static_cast<double>(now.tv_sec - status.st_mtim.tv_sec) +
                           static_cast<double>(now.tv_nsec - status.st_mtim.tv_nsec) / 1e6;
  const double pause_ms = 1020;
  if (passed_ms < pause_ms) poll(nullptr, 0, static_cast<int>(pause_ms - std::max(passed_ms, 0.0)));
}

// A product may be a directory, or a link to one.
bool reads_product(const file_log& log, const std::string& product) {
  const auto reads_under = [&](const std::string& directory) -> bool {
    const auto next = log.read.lower_bound(directory + '/');
    return next != log.read.end() && starts_with(*next, directory + '/');
  };
  if (log.read.count(product) != 0 || log.tested.count(product) != 0 || reads_under(product))
    return true;
  // A listing shows only whether it is there, and another build may have removed it.
  struct stat status = {};
  if (lstat(product.c_str(), &status) != 0) return log.listed.count(directory_of(product)) != 0;
  // The program may have gone there through the link while that led elsewhere.
  return S_ISLNK(status.st_mode) && stat(product.c_str(), &status) == 0 && S_ISDIR(status.st_mode);
}

}  // namespace

outside_products::outside_products(const program_job& job, const settings& options)
    : job_(&job),
      options_(&options),
      scratch_(real_path(options.text("scratch"))),
      root_(scratch_ + '/' + job.copy_name) {}

bool outside_products::may_build_ahead() const {
  return !file_exists(scratch_ + sharing_file);
}

bool outside_products::is_last_build() const {
  return read_text(scratch_ + last_build_file) == job_->copy_name;
}

// Only caches that find their files by content, and that several builds may use at once.
bool outside_products::is_in_copy_or_cache(const std::string& path) const {
  if (starts_with(path, scratch_ + '/')) return true;
  for (const char* part : {"/.ccache/", "/.cache/ccache/", "/ccache-tmp/", "/.cache/sccache/",
                           "/.cache/pip/", "/.cache/uv/", "/.cache/go-build/", "/go/telemetry/",
                           "/.nv/", "/.package-cache", "/.global-cache", "/.npm/_"}) {
    if (contains(path, part)) return true;
  }
  for (const char* name :
       {"CCACHE_DIR", "SCCACHE_DIR", "PIP_CACHE_DIR", "UV_CACHE_DIR", "GOCACHE"}) {
    std::string directory = environment_value(name);
    for (const std::string& each : job_->build.variables) {
      if (starts_with(each, concat(name, '='))) directory = each.substr(each.find('=') + 1);
    }
    if (starts_with(directory, "/") && starts_with(path, directory + '/')) return true;
  }
  return false;
}

execution outside_products::build(const executor& starter,
                                  const std::function<std::string()>& lay_out) const {
  if (file_exists(scratch_ + last_build_file) && !is_last_build())
    write_file(scratch_ + several_builds_file, "");
  write_file(scratch_ + last_build_file, job_->copy_name);
  if (options_->is("pass", "build")) {
    write_file(root_ + ahead_suffix, "");
  } else {
    unlink((root_ + ahead_suffix).c_str());
  }
  await_second_after(scratch_ + sharing_file);

  const std::string log_path = root_ + build_log_suffix;
  unlink(log_path.c_str());
  const bool is_pass = options_->is("pass", protocol::reads_pass);
  const executor follower = noting_writes(starter, log_path);
  execution done = (is_pass ? starter : follower).run(job_->build, lay_out());
  const file_log log(log_path);
  bool is_observed = !options_->has(protocol::watched_option) && log.clients.empty();
  if (!is_pass && may_be_hindered(done, log)) {
    done = starter.run(job_->build, lay_out());
    is_observed = starts_with(done.failure, "can't be started");
  }
  note_build(log, is_observed);
  return done;
}

void outside_products::note_build(const file_log& log, bool is_observed) const {
  path_set products = file_log(root_ + products_suffix).read;
  bool shares = !is_observed;
  for (const path_set* paths : {&log.written, &log.appended}) {
    for (const std::string& path : *paths) {
      if (is_in_copy_or_cache(path) || !is_lasting(path)) continue;
      products.insert(path);
      // Neither a log nor a module that Python compiles on the way keeps builds apart.
      shares = shares || (paths == &log.written && !contains(path, "/__pycache__/"));
    }
  }
  std::string list;
  for (const std::string& path : products) list += path + '\0';
  if (!list.empty()) write_file(root_ + products_suffix, list);
  if (!is_observed) write_file(scratch_ + unobserved_file, "");
  if (shares) write_file(scratch_ + sharing_file, "");

  std::string stamps;
  for (const std::string& path : products_in(scratch_))
    stamps += concat(path, '\0', stamp_of(path), '\0');
  if (!stamps.empty()) write_file(root_ + stamps_suffix, stamps);
}

outside_products::path_set outside_products::changed_since_build(bool only_content) const {
  std::map<std::string, std::string> stamps;
  std::ifstream file(root_ + stamps_suffix, std::ios::binary);
  for (std::string path; std::getline(file, path, '\0');) std::getline(file, stamps[path], '\0');
  path_set changed;
  for (const std::string& path : products_in(scratch_)) {
    const std::string now = stamp_of(path);
    const std::size_t length = only_content ? now.find('/') + 1 : std::string::npos;
    if (stamps[path].substr(0, length) != now.substr(0, length)) changed.insert(path);
  }
  return changed;
}

std::string outside_products::log_of_run() const {
  const program_job::command& run = job_->run;
  return concat(root_, ".run-",
                protocol::short_digest(joined(run.arguments, "\n") + joined(run.variables, "\n")));
}

// It may meet another build's files. Up to the first of them it does just what it would with its
// own, so the log has that one.
void outside_products::observe_run(const executor& starter) const {
  program_job::command run = job_->run;
  turn_leak_check_off(run);
  const compiling beside_timeout;
  const execution done =
      starter.with_launcher_variables({concat(protocol::launcher_log, '=', log_of_run())})
          .run(run, root_ + '/' + job_->start_directory);
  const file_log log(log_of_run());
  if (!done.failure.empty() || !log.clients.empty() || !log.servers.empty())
    write_file(log_of_run(), any_file);
}

bool outside_products::must_build_again(const executor& starter) const {
  if (job_->build.arguments.empty() || options_->is("pass", "build")) return false;
  // The others may have got in its way, even if all that the program uses is in the copy.
  if (!may_build_ahead() && file_exists(root_ + ahead_suffix)) return true;
  if (!file_exists(scratch_ + several_builds_file) || !file_exists(root_)) return false;
  if (file_exists(scratch_ + unobserved_file) && !is_last_build()) return true;
  const path_set changed = changed_since_build(false);
  if (changed.empty()) return false;
  if (!file_exists(log_of_run())) observe_run(starter);
  const file_log log(log_of_run());
  const bool may_read_any = log.read.count(any_file) != 0;
  const auto is_read = [&](const std::string& path) { return reads_product(log, path); };
  if (std::none_of(changed.begin(), changed.end(), is_read))
    return may_read_any && !is_last_build();
  // With its own files it may read further ones.
  if (!may_read_any) write_file(log_of_run(), read_file(log_of_run()) + any_file);
  return true;
}

void outside_products::require_own() const {
  if (!file_exists(log_of_run())) return;
  const file_log log(log_of_run());
  const path_set own = file_log(root_ + products_suffix).read;
  for (const std::string& path : changed_since_build(true)) {
    if (own.count(path) == 0 || log.read.count(path) == 0 || log.written.count(path) != 0 ||
        log.appended.count(path) != 0)
      continue;
    throw std::runtime_error(
        concat("another process has replaced ", path,
               " since the build wrote it; let `build` write into its private copy, by a relative "
               "path, or measure on one target of this machine at a time"));
  }
}

}  // namespace sdk
}  // namespace gpusweep
