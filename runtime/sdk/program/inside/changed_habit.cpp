#include "sdk/program/inside/changed_habit.hpp"

#include <unistd.h>
#include <algorithm>
#include <cstring>

#include "sdk/program/file_log.hpp"
#include "sdk/program/inside/printed_results.hpp"
#include "sdk/program/inside/seen_results.hpp"
#include "sdk/program/inside/written_results.hpp"
#include "support/strings.hpp"
#include "support/system.hpp"

namespace gpusweep {
namespace sdk {
namespace {

using protocol::change;
using protocol::what_if_report;

const char* const doubt_memo = "what_if_doubt";
const char* const no_doubt = "none";

// In the order of the changes.
const char* const lacks_of_habit[] = {
    "",
    "it makes no blocking stream",
    "it copies no pageable buffer of 64 KiB or more that can be pinned",
    "it never allocates the size that it has freed",
    "it passes no managed memory to a kernel, or the device or its driver can't prefetch that",
    "it allocates no managed memory"};

what_if_report asking_for(change wanted, bool checks) {
  what_if_report asked = {};
  asked.changed = static_cast<std::uint64_t>(wanted);
  asked.checks = checks ? 1 : 0;
  return asked;
}

// The program's own entries come first, which a sanitizer insists on.
void append_to_list(const char* variable, const std::string& entry, program_job::command& command) {
  const std::string start = concat(variable, '=');
  std::string known = start + environment_value(variable);
  for (const std::string& each : command.variables) {
    if (starts_with(each, start)) known = each;
  }
  command.variables.push_back(concat(known, known == start ? "" : ":", entry));
}

struct checked_execution {
  execution done;
  what_if_report report;
  seen_results results;
  bool appends;  // to a file
};

// Executes a program, and sees all its results. Only the opening of a file to write to is slowed.
class result_watcher {
 public:
  result_watcher(const settings& options, const program_job::command& command,
                 const std::string& directory, const executor& starter)
      : file_(options),
        log_path_(options.text("scratch") + "/what_if/writes"),
        command_(&command),
        directory_(&directory),
        starter_(&starter) {}

  bool sees_files() const { return sees_files_; }

  checked_execution execute(change wanted) {
    checked_execution seen = execute_once(wanted);
    if (!sees_files_ || !may_be_hindered(seen.done, file_log(log_path_))) return seen;
    sees_files_ = false;
    return execute_once(wanted);
  }

  seen_results results_as_written() {
    const checked_execution plain = execute(change::as_written);
    if (plain.done.failure.empty()) return plain.results;
    plain.done.log_output();
    throw std::runtime_error(
        concat(command_->arguments[0], ' ', plain.done.failure, plain.done.last_words));
  }

 private:
  checked_execution execute_once(change wanted) const {
    // With the change, further lines may come between those that are expected.
    printed_results printed(wanted == change::as_written ? 10000 : 100000);
    file_.ask(asking_for(wanted, true));
    unlink(log_path_.c_str());
    const execution done = (sees_files_ ? noting_writes(*starter_, log_path_) : *starter_)
                               .run(*command_, *directory_,
                                    [&](std::size_t stream, const char* bytes, std::size_t size) {
                                      if (stream == 0) printed.add(bytes, size);
                                    });
    const what_if_report report = file_.read();
    file_log log(log_path_);
    log.written.erase(real_path(file_.path()));
    return {
        done,
        report,
        {concat(report.pieces, ' ', report.digest), printed.finish(), pieces_of_files(log.written)},
        std::any_of(log.appended.begin(), log.appended.end(), is_regular_file)};
  }

  what_if_file file_;
  std::string log_path_;
  const program_job::command* command_;
  const std::string* directory_;
  const executor* starter_;
  bool sees_files_ = true;
};

}  // namespace

what_if_file::what_if_file(const settings& options)
    : path_(options.text("scratch") + "/what_if/report") {}

void what_if_file::attach_to(program_job::command& command) const {
  const std::string name = "gpusweep-what_if.so";
  const std::string library = beside_worker(name);
  if (library.find_first_of(":;") != std::string::npos)
    throw unsupported("the loader can't be given " + library + ", since that has a : or a ;");
  // A space parts the names in LD_PRELOAD, but not the directories in which it is sought.
  const bool has_space = contains(library, " ");
  if (has_space) append_to_list("LD_LIBRARY_PATH", directory_of(library), command);
  append_to_list("LD_PRELOAD", has_space ? name : library, command);
  command.variables.push_back(concat(protocol::what_if_variable, '=', path_));
}

void what_if_file::ask(const what_if_report& asked) const {
  write_file(path_, std::string(reinterpret_cast<const char*>(&asked), sizeof(asked)));
}

what_if_report what_if_file::read() const {
  const std::string bytes = read_file(path_);
  what_if_report report = {};
  std::memcpy(&report, bytes.data(), std::min(bytes.size(), sizeof(report)));
  return report;
}

changed_habit::changed_habit(const cell& cell) : options_(&cell.options()) {
  std::uint8_t number = 0;
  for (const char* each : protocol::change_names) {
    if (cell.is(protocol::what_if_parameter, each)) change_ = static_cast<change>(number);
    ++number;
  }
}

void changed_habit::impose_on(program_job::command& command) const {
  if (!is_loaded()) return;
  what_if_file(*options_).attach_to(command);
  begin_execution();
}

void changed_habit::begin_execution() const {
  if (is_loaded()) what_if_file(*options_).ask(asking_for(change_, false));
}

void changed_habit::count_calls_of(program_job::command& command) const {
  what_if_report asked = asking_for(change_, false);
  asked.counts_calls = 1;
  if (!is_loaded()) what_if_file(*options_).attach_to(command);
  what_if_file(*options_).ask(asked);
}

void changed_habit::blame_for_failure(const program_job::command& command,
                                      const execution& done) const {
  if (!is_changed() || done.failure.empty()) return;
  done.log_output();
  throw wrong_result(
      concat("with ", name(), ", ", command.arguments[0], ' ', done.failure, done.last_words));
}

std::string changed_habit::doubt_about(const program_job& job, const std::string& directory,
                                       const executor& starter) const {
  result_watcher watcher(*options_, job.run, directory, starter);
  // The cells that differ only in their change share what the program gives without one.
  const std::string kept =
      concat(options_->text("scratch"), "/what_if/",
             protocol::short_digest(concat(directory, '\0', joined(job.run.arguments, "\n"), '\0',
                                           joined(job.run.variables, "\n"))));
  if (!file_exists(kept)) watcher.results_as_written().keep_in(kept);
  const checked_execution changed = watcher.execute(change_);
  if (changed.report.applied == 0 && changed.done.failure.empty()) {
    throw unsupported(concat(
        name(), " changes nothing in this program: ",
        changed.report.first_ns != 0
            ? lacks_of_habit[static_cast<std::size_t>(change_)]
            : "it didn't use CUDA this time, or only in a process whose LD_PRELOAD isn't ours"));
  }

  // A date is the same before and after only if it was in between. This also leaves the program's
  // files as they should be.
  const seen_results after = watcher.results_as_written();
  seen_results expected = seen_results::kept_in(kept).in_common_with(after);
  expected.keep_in(kept);
  blame_for_failure(job.run, changed.done);

  const bool is_whole = changed.report.unread_pieces == 0 && changed.report.working == 0;
  if (!is_whole) expected.from_device.clear();
  const std::string difference = changed.results.difference_from(expected, secrets_of(job.run));
  if (!difference.empty())
    throw wrong_result(concat("with ", name(), ", the program ", difference));
  if (changed.report.working != 0) return "it may end before its work does, without exit handlers";
  if (!is_whole) return "some of what it copies back can't be read";
  if (expected.from_device.empty())
    return "what it copies back differs from one execution to the next";
  if (!watcher.sees_files())
    return "it can't be followed with ptrace, to see the files that it writes";
  const bool has_unchecked_output =
      changed.appends || expected.lines != after.lines || expected.written != after.written;
  if (changed.report.late_pieces > 0 && has_unchecked_output) {
    return "it may read a result before that has arrived, and some of its output is appended to a "
           "file or differs from one execution to the next";
  }
  return changed.report.pieces == 0 ? "it copies nothing back from the device" : no_doubt;
}

void changed_habit::check_results(const program_job& job, const std::string& directory,
                                  const executor& starter, const recorder& out) const {
  if (!is_changed()) return;
  std::string doubt = out.recall(doubt_memo);
  if (doubt.empty()) doubt = doubt_about(job, directory, starter);
  out.remember(doubt_memo, doubt);
  if (doubt == no_doubt) return;
  out.fact("verified", false);
  out.note("unverified: the program's results can't be checked, since " + doubt);
}

void changed_habit::tell_working_time(const recorder& out) const {
  if (!options_->has(protocol::working_time_option)) return;
  const what_if_report report = what_if_file(*options_).read();
  if (report.working == 0 && report.last_ns > report.first_ns)
    out.fact(protocol::working_time_fact,
             static_cast<double>(report.last_ns - report.first_ns) / 1e3);
}

}  // namespace sdk
}  // namespace gpusweep
