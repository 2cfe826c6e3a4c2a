#include "sdk/program/inside/changed_habit.hpp"

#include <algorithm>
#include <cstring>
#include <iterator>

#include "protocol/worker.hpp"
#include "sdk/program/inside/printed_results.hpp"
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

// What an execution has got from the device, and then the lines that it has printed.
struct seen_results {
  std::string from_device;  // empty if executions don't agree in it
  std::vector<std::string> lines;
};

struct checked_execution {
  execution done;
  what_if_report report;
  seen_results results;
};

seen_results common_to(const seen_results& one, const seen_results& other) {
  seen_results both = {one.from_device == other.from_device ? one.from_device : "", {}};
  std::set_intersection(one.lines.begin(), one.lines.end(), other.lines.begin(), other.lines.end(),
                        std::back_inserter(both.lines));
  return both;
}

void keep_results(const seen_results& results, const std::string& path) {
  protocol::message fields = results.lines;
  fields.push_back(results.from_device);
  write_file(path, protocol::encode(fields));
}

seen_results kept_results(const std::string& path) {
  const std::string text = read_file(path);
  const protocol::message fields = protocol::decode(text.substr(0, text.size() - 1));
  return {fields.back(), {fields.begin(), fields.end() - 1}};
}

// Empty if it has all that is expected.
std::string difference_of(const seen_results& changed, const seen_results& expected,
                          const protocol::secret_mask& secrets) {
  if (!expected.from_device.empty() && changed.from_device != expected.from_device)
    return "gets other results from the device";
  std::vector<std::string> missing;
  std::set_difference(expected.lines.begin(), expected.lines.end(), changed.lines.begin(),
                      changed.lines.end(), std::back_inserter(missing));
  return missing.empty()
             ? ""
             : concat("no longer prints \"", secrets.masked(missing.front()).substr(0, 80), '"');
}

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
  const what_if_file file(*options_);
  const auto execute = [&](change wanted) -> checked_execution {
    // With the change, further lines may come between those that are expected.
    printed_results printed(wanted == change::as_written ? 10000 : 100000);
    file.ask(asking_for(wanted, true));
    const execution done = starter.run(
        job.run, directory, [&](std::size_t stream, const char* bytes, std::size_t size) {
          if (stream == 0) printed.add(bytes, size);
        });
    const what_if_report report = file.read();
    return {done, report, {concat(report.pieces, ' ', report.digest), printed.finish()}};
  };
  const checked_execution changed = execute(change_);
  if (changed.report.applied == 0 && changed.done.failure.empty()) {
    throw unsupported(concat(
        name(), " changes nothing in this program: ",
        changed.report.first_ns != 0
            ? lacks_of_habit[static_cast<std::size_t>(change_)]
            : "it didn't use CUDA this time, or only in a process whose LD_PRELOAD isn't ours"));
  }

  const auto results_as_written = [&]() -> seen_results {
    const checked_execution plain = execute(change::as_written);
    if (plain.done.failure.empty()) return plain.results;
    plain.done.log_output();
    throw std::runtime_error(
        concat(job.run.arguments[0], ' ', plain.done.failure, plain.done.last_words));
  };
  // The cells that differ only in their change share these.
  const std::string kept =
      concat(options_->text("scratch"), "/what_if/",
             protocol::short_digest(concat(directory, '\0', joined(job.run.arguments, "\n"), '\0',
                                           joined(job.run.variables, "\n"))));
  if (!file_exists(kept)) keep_results(common_to(results_as_written(), results_as_written()), kept);
  blame_for_failure(job.run, changed.done);

  const seen_results expected = kept_results(kept);
  const bool is_whole = changed.report.unread_pieces == 0 && changed.report.working == 0;
  const std::string difference = difference_of(
      changed.results, {is_whole ? expected.from_device : "", expected.lines}, secrets_of(job.run));
  if (!difference.empty())
    throw wrong_result(concat("with ", name(), ", the program ", difference));
  if (changed.report.working != 0) return "it may end before its work does, without exit handlers";
  if (!is_whole) return "some of what it copies back can't be read";
  if (expected.from_device.empty())
    return "what it copies back differs from one execution to the next";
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
