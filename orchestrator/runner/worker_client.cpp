#include "runner/worker_client.hpp"

#include <fmt/format.h>

#include "model/error.hpp"
#include "model/quantity.hpp"
#include "worker/protocol.hpp"

namespace gpusweep {
namespace {

using namespace std::chrono_literals;
using read_status = child_process::read_status;

// A context takes under a second, but compiling kernels for an unforeseen GPU takes far longer.
constexpr auto start_timeout = 120s;

std::string last_line(std::string_view log) {
  log = trim(log);
  return std::string(log.substr(log.rfind('\n') + 1).substr(0, 300));
}

std::string with_last_words(const std::string& detail, const std::string& log) {
  const std::string words = last_line(log);
  return words.empty() ? detail : fmt::format("{}; its last output was: {}", detail, words);
}

}  // namespace

std::filesystem::path library_of(const manifest& plugin, backend runs_on) {
  return plugin.directory / (runs_on == backend::cpu ? "cpu.so" : "cuda.so");
}

worker_client::worker_client(const std::filesystem::path& program, const target& where,
                             const manifest& plugin)
    : target_(&where), plugin_(&plugin), process_({program.string()}, where.env) {
  greet();
  const std::string library = library_of(plugin, where.runs_on).string();
  send({"load", library});
  reply_reader reply = await_reply(start_timeout);
  if (reply.outcome().status != cell_status::ok) {
    throw environment_error(
        fmt::format("can't load the plugin {}: {}", plugin.name, reply.outcome().detail));
  }
  if (reply.manifest_text() != plugin.text) {
    throw environment_error(fmt::format(
        "{} was built with another plugin.yaml than the one beside it; rebuild it", library));
  }
}

void worker_client::greet() {
  const deadline limit = after(start_timeout);
  for (auto next = process_.read_line(limit); next.status == read_status::line;
       next = process_.read_line(limit)) {
    const protocol::message fields = protocol::decode(next.line);
    if (fields.size() != 2 || fields[0] != protocol::hello) continue;
    if (fields[1] == protocol::version) return;
    throw environment_error(
        fmt::format("the worker speaks protocol {} and this gpusweep {}; rebuild both", fields[1],
                    protocol::version));
  }
  const std::string cause = describe_death();
  throw environment_error(with_last_words(cause + " before it answered", process_.take_errors()));
}

void worker_client::send(const std::vector<std::string>& fields) {
  process_.write(protocol::encode(fields));
}

round_outcome worker_client::open(const cell& example) {
  for (const setting_ptr& each : example.settings) {
    if (plugin_->parameter_named(each->name).scope == parameter_scope::process) {
      send({"parameter", each->name, each->wire});
    }
  }
  send({"option", "gpu", std::to_string(target_->gpu)});
  send({"option", "cores", fmt::format("{}", fmt::join(target_->cpus, ","))});
  send({"open"});
  return std::move(await_reply(start_timeout).outcome());
}

round_outcome worker_client::measure(const cell& which, const measure_settings& settings, int round,
                                     std::int64_t seed) {
  for (const setting_ptr& each : which.settings) send({"parameter", each->name, each->wire});
  send({"option", "round", std::to_string(round)});
  send({"option", "seed", std::to_string(seed)});
  send({"option", "min_samples", std::to_string(settings.min_samples)});
  send({"option", "max_samples", std::to_string(settings.max_samples)});
  send({"option", "budget_ns", std::to_string(settings.budget.count())});
  send({"measure"});
  round_outcome outcome = std::move(await_reply(settings.timeout).outcome());
  if (outcome.status == cell_status::ok && outcome.samples.empty()) {
    outcome.status = cell_status::error;
    outcome.detail = "the plugin recorded no samples";
  }
  return outcome;
}

void worker_client::dismiss() {
  process_.close_input();
}

std::string worker_client::describe_death() {
  const auto ending = process_.wait(after(10s));
  return "the worker " + (ending ? ending->text() : "closed its output");
}

reply_reader worker_client::await_reply(std::chrono::nanoseconds timeout) {
  const deadline limit = after(timeout);
  reply_reader reply(*plugin_);
  auto next = process_.read_line(limit);
  while (next.status == read_status::line && !reply.take(next.line)) {
    next = process_.read_line(limit);
  }

  round_outcome& outcome = reply.outcome();
  if (next.status == read_status::closed) {
    outcome.status = cell_status::crashed;
    outcome.detail = describe_death();
  } else if (next.status == read_status::timed_out) {
    outcome.status = cell_status::timeout;
    outcome.detail = "no result within the timeout of " + duration_text(timeout);
  } else if (next.status == read_status::too_long) {
    outcome.status = cell_status::error;
    outcome.detail =
        fmt::format("the worker sent a line over {} MiB", child_process::most_line_bytes >> 20U);
  }
  if (is_failure(outcome.status)) process_.kill();
  if (const std::string log = process_.take_errors(); !log.empty()) {
    if (next.status != read_status::line) outcome.detail = with_last_words(outcome.detail, log);
    outcome.attachments["log"] += log;
  }
  return reply;
}

}  // namespace gpusweep
