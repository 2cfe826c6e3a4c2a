#include "sdk/program/inside/changed_habit.hpp"

#include <algorithm>
#include <cstring>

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

// Two executions that agree in this have had the same results.
std::string results_in(const what_if_report& report) {
  return concat(report.pieces, ' ', report.digest);
}

}  // namespace

what_if_file::what_if_file(const settings& options)
    : path_(options.text("scratch") + "/what_if/report") {}

void what_if_file::attach_to(program_job::command& command) const {
  const std::string library = beside_worker("gpusweep-what_if.so");
  if (library.find_first_of(" :") != std::string::npos)
    throw unsupported("LD_PRELOAD can't name " + library + ", since that has a space or a colon");
  const std::string variable = "LD_PRELOAD=";
  std::string preloaded = variable + environment_value("LD_PRELOAD");
  for (const std::string& each : command.variables) {
    if (starts_with(each, variable)) preloaded = each;
  }
  // The program's own come first, which a sanitizer insists on.
  command.variables.push_back(concat(preloaded, preloaded == variable ? "" : ":", library));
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

void changed_habit::blame_for_failure(const program_job::command& command,
                                      const execution& done) const {
  if (!is_changed() || done.failure.empty()) return;
  done.log_output();
  throw wrong_result(
      concat("with ", name(), ", ", command.arguments[0], ' ', done.failure, done.last_words));
}

std::string changed_habit::doubt_about(const program_job& job, const std::string& directory,
                                       const executor& starter) const {
  const what_if_file file(*options_);
  const auto execute = [&](change wanted) -> execution {
    file.ask(asking_for(wanted, true));
    return starter.run(job.run, directory);
  };
  const execution changed_end = execute(change_);
  const what_if_report changed = file.read();
  if (changed.applied == 0 && changed_end.failure.empty()) {
    throw unsupported(concat(name(), " changes nothing in this program: ",
                             lacks_of_habit[static_cast<std::size_t>(change_)]));
  }

  const auto results_as_written = [&]() -> std::string {
    const execution done = execute(change::as_written);
    if (done.failure.empty()) return results_in(file.read());
    done.log_output();
    throw std::runtime_error(concat(job.run.arguments[0], ' ', done.failure, done.last_words));
  };
  // The cells that differ only in their change share these.
  const std::string kept =
      concat(options_->text("scratch"), "/what_if/",
             protocol::short_digest(concat(directory, '\0', joined(job.run.arguments, "\n"), '\0',
                                           joined(job.run.variables, "\n"))));
  if (!file_exists(kept)) {
    const std::string first = results_as_written();
    write_file(kept, first == results_as_written() ? first : "");
  }
  blame_for_failure(job.run, changed_end);

  const std::string expected = read_file(kept);
  if (expected.empty()) return "what it copies back differs from one execution to the next";
  if (changed.unread_pieces > 0) return "some of what it copies back can't be read";
  if (results_in(changed) != expected)
    throw wrong_result(concat("with ", name(), ", the program gets other results from the device"));
  return changed.pieces == 0 ? "it copies nothing back from the device" : no_doubt;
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
