#include "sdk/program/program.hpp"

#include <sys/stat.h>
#include <unistd.h>
#include <algorithm>
#include <deque>
#include <functional>

#include "protocol/launcher.hpp"
#include "protocol/records.hpp"
#include "protocol/worker.hpp"
#include "sdk/program/inside/recording.hpp"
#include "sdk/program/outside_products.hpp"
#include "sdk/program/printed_samples.hpp"
#include "sdk/program/private_copy.hpp"
#include "support/system.hpp"

namespace gpusweep {
namespace sdk {
namespace {

const std::size_t mebibyte = std::size_t(1) << 20U;
const std::size_t most_results_bytes = 64 * mebibyte;

[[noreturn]] void fail_execution(const std::string& cause, const execution& done) {
  done.log_output();
  throw std::runtime_error(cause + done.last_words);
}

protocol::secret_mask hidden_in_names(const program_job& job) {
  protocol::secret_mask hidden = secrets_of(job.run);
  std::vector<std::string> variables = job.run.variables;
  for (char* const* entry = environ; *entry != nullptr; ++entry) variables.emplace_back(*entry);
  for (const std::string& each : variables) {
    const std::string value = each.substr(each.find('=') + 1);
    const std::vector<std::string>& digests = job.hidden_digests;
    if (std::count(digests.begin(), digests.end(), protocol::short_digest(value)) != 0)
      hidden.add_value(value);
  }
  return hidden;
}

}  // namespace

program::program(const cell& cell, const std::vector<std::string>& variables)
    : options_(&cell.options()),
      starter_(cell.options()),
      job_(decode_job(cell.options().text("program"))),
      habit_(cell) {
  for (program_job::command* each : {&job_.build, &job_.run})
    each->variables.insert(each->variables.begin(), variables.begin(), variables.end());
  if (!job_.results.empty() && !stays_inside(job_.results))
    throw std::runtime_error("results, " + job_.results + ", is outside the private copy");
  // The one builds a copy of its own, and the other's program is running in its copy.
  if (options_->is("pass", protocol::reads_pass) || continues_recording(*options_)) return;
  directory_ = job_.own_directory.empty() ? prepare_copy(job_, *options_, starter_)
                                          : real_path(job_.own_directory);
  if (!options_->is("pass", "build")) habit_.impose_on(job_.run);
}

std::string program::results_path() const {
  return directory_ + '/' + job_.results;
}

void program::attach_results(const recorder& out, std::size_t number, const execution& done) const {
  struct stat status = {};
  if (stat(results_path().c_str(), &status) != 0 || !S_ISREG(status.st_mode) ||
      status.st_size == 0) {
    starter_.check_machine(done);
    fail_execution(concat(job_.run.arguments[0], " wrote no ", job_.results), done);
  }
  if (static_cast<std::uint64_t>(status.st_size) > most_results_bytes)
    fail_execution(concat(job_.results, " is over ", most_results_bytes / mebibyte, " MiB"), done);
  out.attach(concat(protocol::results_prefix, number), read_file(results_path()));
}

void program::offer(const loop_watcher& watch) const {
  const auto execute = [&] {
    const execution done =
        starter_.run(job_.run, directory_, [](std::size_t, const char*, std::size_t) {});
    if (!done.failure.empty()) fail_execution(job_.run.arguments[0] + ' ' + done.failure, done);
  };
  watch({[] {}, execute, [] {}, execute});
}

void program::measure(const recorder& out) const {
  if (options_->is("pass", protocol::reads_pass)) {
    report_reads(out);
    return;
  }
  if (options_->is("pass", protocol::recording_pass)) {
    take_recording_step(job_.run, habit_, directory_, *options_, out);
    return;
  }
  habit_.check_results(job_, directory_, starter_, out);
  const protocol::secret_mask hidden = hidden_in_names(job_);
  std::deque<printed_samples> printed;
  for (const program_job::printed_metric& each : job_.metrics)
    printed.emplace_back(each, job_.run, hidden);
  const auto execute = [&]() -> execution {
    if (!job_.results.empty()) unlink(results_path().c_str());  // an earlier execution's
    habit_.begin_execution();
    execution done = starter_.run(job_.run, directory_,
                                  [&](std::size_t stream, const char* bytes, std::size_t size) {
                                    for (printed_samples& each : printed)
                                      each.scan(stream, bytes, size);
                                  });
    habit_.blame_for_failure(job_.run, done);
    if (!done.failure.empty()) fail_execution(job_.run.arguments[0] + ' ' + done.failure, done);
    for (printed_samples& each : printed) {
      const std::string fault = each.end_execution();
      if (fault.empty()) continue;
      starter_.check_machine(done);
      fail_execution(fault, done);
    }
    return done;
  };

  const double budget_us = static_cast<double>(options_->count("budget_ns")) / 1e3;
  sample_count_rule rule(static_cast<std::size_t>(options_->count("min_samples")),
                         static_cast<std::size_t>(options_->count("max_samples")), budget_us);
  std::vector<double> wall_us;
  std::vector<double> max_rss_bytes;
  stopwatch watch;
  execution done = execute();
  // A short program runs once more, to warm the caches. For a long one that would cost too much.
  if (done.wall_us < budget_us) {
    for (printed_samples& each : printed) each.discard();
    watch.lap_us();
    done = execute();
  }
  for (;; done = execute()) {
    wall_us.push_back(done.wall_us);
    max_rss_bytes.push_back(done.max_rss_bytes);
    if (!job_.results.empty()) attach_results(out, wall_us.size(), done);
    if (rule.is_done(wall_us, watch.elapsed_us()) ||
        std::any_of(printed.begin(), printed.end(), std::mem_fn(&printed_samples::is_full)))
      break;
  }
  outside_products(job_, *options_).require_own();
  habit_.tell_working_time(out);
  out.record("wall_time", wall_us);
  out.record("max_rss", max_rss_bytes);
  for (const printed_samples& each : printed) each.record(out);
}

}  // namespace sdk
}  // namespace gpusweep
