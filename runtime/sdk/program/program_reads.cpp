// The pass `reads` over a program. protocol/launcher.hpp says what it gives.
#include <sys/stat.h>

#include "protocol/launcher.hpp"
#include "protocol/worker.hpp"
#include "sdk/program/file_log.hpp"
#include "sdk/program/outside_products.hpp"
#include "sdk/program/private_copy.hpp"
#include "sdk/program/program.hpp"
#include "support/strings.hpp"
#include "support/system.hpp"

namespace gpusweep {
namespace sdk {
namespace {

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

}  // namespace

void program::report_reads(const recorder& out) const {
  const bool watches = options_->has(protocol::watched_option);
  program_job job = job_;
  job.copy_name += watches ? "-watched" : "-followed";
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
  const std::string run_log = root + ".run-reads";
  const std::string beginning = root + ".begun";
  if (!file_exists(beginning)) {
    write_file(beginning, "");
    write_file(build_log, "");
  }
  const std::string directory = prepare_copy(job, *options_, logging_into(build_log));
  const execution done = logging_into(run_log).run(job.run, directory);
  if (!done.failure.empty())
    throw std::runtime_error(concat(job.run.arguments[0], ' ', done.failure, done.last_words));

  const auto tell = [&](const protocol::message& fields) {
    out.attach(protocol::reads_pass, protocol::encode(fields));
  };
  tell({"copy", root, directory});
  const file_log built(build_log);
  file_log all(run_log);
  for (const std::string& path : all.written) {
    if (all.read.count(path) != 0 && !starts_with(path, root + '/') && is_lasting_program(path))
      tell({"compiled", path});
  }
  all.read.insert(built.read.begin(), built.read.end());
  for (const std::string& path : all.read) {
    const bool is_inside = starts_with(path, root + '/');
    if (is_inside || built.written.count(path) == 0) tell({"read", path});
    if (is_inside && built.read.count(path) != 0) tell({"built", path});
  }
  // Such a file is laid out with a time well before the copy's beginning.
  for (const program_job::file& each : job.files) {
    const std::string path = root + '/' + each.path;
    if (each.may_be_stale && time_of_writing(path) >= time_of_writing(beginning))
      tell({"remade", path});
  }
}

}  // namespace sdk
}  // namespace gpusweep
