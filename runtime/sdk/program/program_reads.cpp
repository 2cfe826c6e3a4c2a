// The pass `reads` over a program. protocol/launcher.hpp says what it gives.
#include <sys/stat.h>
#include <cmath>
#include <ctime>
#include <functional>

#include "protocol/launcher.hpp"
#include "protocol/worker.hpp"
#include "sdk/program/fallback_files.hpp"
#include "sdk/program/file_log.hpp"
#include "sdk/program/file_origin.hpp"
#include "sdk/program/kept_files.hpp"
#include "sdk/program/outside_products.hpp"
#include "sdk/program/private_copy.hpp"
#include "sdk/program/program.hpp"
#include "sdk/program/start_times.hpp"
#include "sdk/program/withholding.hpp"
#include "support/strings.hpp"
#include "support/system.hpp"

namespace gpusweep {
namespace sdk {
namespace {

const char* const run_log_suffix = ".run-reads";

std::time_t time_of_writing(const std::string& path) {
  struct stat status = {};
  return stat(path.c_str(), &status) == 0 ? status.st_mtime : 0;
}

// A library is left out, since those that are compiled on demand are found by content or by path.
bool is_lasting_program(const std::string& path) {
  struct stat status = {};
  return stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) &&
         (status.st_mode & S_IXUSR) != 0 && !contains(path.substr(path.rfind('/')), ".so") &&
         !contains(path, "/go-build/");
}

void tell_reads(const recorder& out, const protocol::message& fields) {
  if (!fields.empty()) out.attach(protocol::reads_pass, protocol::encode(fields));
}

// What the program depends on without opening it. A build may fetch packages from any server.
void tell_unopened(const recorder& out, const file_log& built, const file_log& run,
                   const std::string& root) {
  for (const file_log* log : {&built, &run}) {
    for (const std::string& path : log->tested) {
      if (!starts_with(path, root + '/') && log->written.count(path) == 0 &&
          log->appended.count(path) == 0)
        tell_reads(out, {"tested", path});
    }
    for (const std::string& path : log->listed) tell_reads(out, {"listed", path});
    for (const std::string& name : log->clients) tell_reads(out, {"server", name});
    for (const std::string& path : log->read) {
      if (needs_privileges(path)) tell_reads(out, {"server", path.substr(path.rfind('/') + 1)});
    }
  }
  for (const std::string& address : run.servers) tell_reads(out, {"server", address});
}

void tell_missing(const recorder& out, const file_log& built, const file_log& run) {
  std::set<std::string> sought;
  for (const file_log* log : {&built, &run}) {
    sought.insert(log->read.begin(), log->read.end());
    sought.insert(log->tested.begin(), log->tested.end());
  }
  for (const std::string& path : sought) {
    if (!file_exists(path) && built.written.count(path) == 0 && run.written.count(path) == 0)
      tell_reads(out, {"missing", path});
  }
}

std::pair<std::time_t, long> time_of_change(const std::string& path) {
  struct stat status = {};
  stat(path.c_str(), &status);
  return {status.st_ctim.tv_sec, status.st_ctim.tv_nsec};
}

// Python only asks for the date of a module whose compiled form is up to date. pip moves whole
// folders into place, so only its age tells whether a module is the build's own product.
void tell_modules(const recorder& out, const file_log& built, const file_log& run,
                  const std::string& root, const std::string& beginning) {
  const auto begun = time_of_change(beginning);
  for (const file_log* log : {&built, &run}) {
    for (const std::string& path : log->tested) {
      if (contains(path + '\n', ".py\n") && !starts_with(path, root + '/') &&
          time_of_change(path) <= begun)
        tell_reads(out, origin_of(path));
    }
  }
}

// An ignored file is laid out with a time well before the copy's beginning.
void tell_remade(const recorder& out, const program_job& job, const std::string& root,
                 const std::string& beginning) {
  const file_log made(root + remade_suffix);
  for (const program_job::file& each : job.files) {
    const std::string path = root + '/' + each.path;
    if (each.role != program_job::file_role::source &&
        (made.read.count(each.path) != 0 || time_of_writing(path) >= time_of_writing(beginning)))
      tell_reads(out, {"remade", path});
  }
}

// An installer may keep a file's time of writing, but not that of its last change. What the program
// loads and stores again is of unknown age, and what it touches may be as old as the file itself.
double date_of_contents(const std::string& path, const struct stat& status, const file_log& built,
                        const file_log& run) {
  if (run.touched.count(path) != 0 || built.touched.count(path) != 0)
    return std::fmax(birth_of_file(path), 0);
  const bool is_stored_again = run.found.count(path) != 0 && run.written.count(path) != 0;
  return is_stored_again ? 0 : seconds_in(status.st_ctim);
}

void tell_dates(const recorder& out, const file_log& built, const file_log& run,
                const std::string& root) {
  std::set<std::string> paths;
  for (const file_log* log : {&built, &run}) {
    paths.insert(log->read.begin(), log->read.end());
    for (const std::string& path : log->tested) {
      if (contains(path + '\n', ".py\n")) paths.insert(path);
    }
  }
  for (const std::string& path : paths) {
    struct stat status = {};
    if (starts_with(path, root + '/') || contains(path, "/__pycache__/") ||
        stat(path.c_str(), &status) != 0)
      continue;
    tell_reads(out, {"date", path, std::to_string(date_of_contents(path, status, built, run))});
  }
  for (const std::string& address : run.servers) {
    const double start = start_of_server(address);
    if (!std::isnan(start)) tell_reads(out, {"date", address, std::to_string(start)});
  }
  tell_reads(out, {"now", std::to_string(seconds_on(CLOCK_REALTIME))});
}

// The copy grows upwards where a path leads out of it. It shares nothing with the cell's own.
void add_offered_files(const std::string& offer, program_job& job) {
  const std::string mark = concat("-offered-", std::hash<std::string>()(offer));
  job.copy_name += mark;
  job.experiment += mark;
  const protocol::message fields = protocol::decode(offer.substr(0, offer.find('\n')));
  std::string& start = job.start_directory;
  if (start == ".") start.clear();
  for (std::size_t i = 0; i + 1 < fields.size(); i += 2) {
    std::string folder = start;
    std::string path = fields[i];
    for (; starts_with(path, "../"); path.erase(0, 3)) {
      if (folder.empty()) {
        start.insert(0, start.empty() ? "_" : "_/");
        for (program_job::file& each : job.files) each.path.insert(0, "_/");
      }
      folder.erase(contains(folder, "/") ? folder.rfind('/') : 0);
    }
    job.files.push_back({folder.empty() ? path : concat(folder, '/', path), fields[i + 1], true,
                         program_job::file_role::source});
  }
}

// A build that lacks a file is tried in a copy of its own each time.
std::set<std::string> made_by_build(const std::set<std::string>& files, const program_job& job,
                                    const settings& options, const executor& starter) {
  const std::string scratch = real_path(options.text("scratch"));
  const file_log usual(concat(scratch, '/', job.copy_name, build_log_suffix));
  const std::string root = concat(scratch, '/', job.copy_name, "-withheld");
  std::set<std::string> made =
      made_if_missing(files, usual, scratch, starter, [&](const executor& withholder) {
        return withholder.run(job.build, lay_out_copy(job, root, {}));
      });
  remove_tree(root);
  return made;
}

// The cell has just been observed in that copy.
void tell_made_if_missing(const recorder& out, const program_job& job, const settings& options,
                          const executor& starter, const std::string& directory) {
  const std::string scratch = real_path(options.text("scratch"));
  const std::string root = scratch + '/' + job.copy_name;
  const file_log built(root + build_log_suffix);
  const file_log usual(root + run_log_suffix);
  const std::string& asked = options.text(protocol::withheld_option);
  std::set<std::string> of_run;
  std::set<std::string> of_build;
  for (const std::string& name : protocol::decode(asked.substr(0, asked.find('\n')))) {
    const bool is_outside = starts_with(name, "/");
    const std::string path = is_outside ? name : concat(directory, '/', name);
    if (!file_exists(path)) continue;
    const std::string real = real_path(path);
    if (usual.found.count(real) != 0) of_run.insert(real);
    if (is_outside && built.found.count(real) != 0) of_build.insert(real);
  }
  std::set<std::string> made = made_if_missing(
      of_run, usual, scratch, starter,
      [&](const executor& withholder) { return withholder.run(job.run, directory); });
  // Cells that share a copy share this answer.
  const std::string answer = root + ".made-if-missing";
  if (!of_build.empty() && !file_exists(answer)) {
    std::string list;
    for (const std::string& path : made_by_build(of_build, job, options, starter))
      list += path + '\0';
    write_file(answer, list);
  }
  const file_log by_build(answer);
  made.insert(by_build.read.begin(), by_build.read.end());
  tell_reads(out, {"copy", root, directory});
  for (const std::string& path : made) {
    const bool is_inside = starts_with(path, root + '/');
    if (!is_inside) remember_product(path);
    tell_reads(out, {is_inside ? "remade" : "product", path});
  }
}

}  // namespace

void program::report_reads(const recorder& out) const {
  const double start = start_of_comparison(*options_);
  const bool watches = options_->has(protocol::watched_option);
  program_job job = job_;
  job.copy_name += watches ? "-watched" : "-followed";
  if (options_->has(protocol::offered_option))
    add_offered_files(options_->text(protocol::offered_option), job);
  turn_leak_check_off(job.build);
  turn_leak_check_off(job.run);
  const std::string root = real_path(options_->text("scratch")) + '/' + job.copy_name;
  const auto logging_into = [&](const std::string& log) -> executor {
    std::vector<std::string> variables = {concat(protocol::launcher_log, '=', log)};
    if (watches) {
      variables.push_back(concat(protocol::launcher_watched, '=', root, '\n',
                                 options_->text(protocol::watched_option)));
    }
    return starter_.with_launcher_variables(variables);
  };

  // Cells that share a copy also share what its build has read.
  const std::string build_log = root + build_log_suffix;
  const std::string run_log = root + run_log_suffix;
  const std::string beginning = root + ".begun";
  if (!file_exists(beginning)) {
    write_file(beginning, "");
    write_file(build_log, "");
  }
  const std::string directory = prepare_copy(job, *options_, logging_into(build_log));
  if (options_->has(protocol::withheld_option)) {
    tell_made_if_missing(out, job, *options_, starter_, directory);
    return;
  }
  const auto tell = [&](const protocol::message& fields) { tell_reads(out, fields); };
  const execution done = logging_into(run_log).run(job.run, directory);
  if (!done.failure.empty())
    throw std::runtime_error(concat(job.run.arguments[0], ' ', done.failure, done.last_words));

  tell({"copy", root, directory});
  const file_log built(build_log);
  file_log all(run_log);
  tell_unopened(out, built, all, root);
  tell_missing(out, built, all);
  tell_modules(out, built, all, root, beginning);
  for (const protocol::message& each : kept_files(job, *options_, built, all, beginning, start))
    tell(each);
  for (const std::string& path : all.written) {
    if (all.read.count(path) != 0 && !starts_with(path, root + '/') && is_lasting_program(path))
      tell({"compiled", path});
  }
  all.read.insert(built.read.begin(), built.read.end());
  for (const std::string& path : all.read) {
    const bool is_inside = starts_with(path, root + '/');
    if (!is_inside && built.written.count(path) != 0) continue;
    tell({"read", path});
    if (is_inside && built.read.count(path) != 0) tell({"built", path});
    if (!is_inside && all.written.count(path) == 0) tell(origin_of(path));
  }
  tell_remade(out, job, root, beginning);
  tell_dates(out, built, all, root);
}

}  // namespace sdk
}  // namespace gpusweep
