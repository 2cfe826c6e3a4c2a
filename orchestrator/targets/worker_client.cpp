#include "targets/worker_client.hpp"

#include <fmt/format.h>
#include <csignal>
#include <utility>

#include "base/quantity.hpp"
#include "model/secrets/secrets.hpp"
#include "support/machine_fault.hpp"
#include "support/system.hpp"

namespace gpusweep {
namespace {

using namespace std::chrono_literals;
using read_status = child_process::read_status;

// A context takes under a second, but compiling kernels for an unforeseen GPU takes far longer.
constexpr auto start_timeout = 120s;

// A board takes minutes for a file that uses Thrust.
constexpr std::chrono::nanoseconds compile_timeout = 15min;

// Escaped twice on its way through the agent, it still fits in a line.
constexpr std::size_t part_bytes = std::size_t{1} << 20U;

// A worker on this machine usually has the same cache, and the protocol's lines are many times
// slower. If this fails, so will the worker, which says why.
bool put_in_cache(const std::string& digest, const std::string& bytes) {
  try {
    sdk::write_file(sdk::cached_file(digest), bytes);
    return true;
  } catch (const std::runtime_error&) {
    return false;
  }
}

// An observer may run all of measure(), as the timeline's does, and its instrument disturbs that.
void keep_only_requested(const cell_request& asked, round_outcome& outcome) {
  const std::string_view name = asked.later_pass != nullptr ? asked.later_pass->name : "";
  std::erase_if(outcome.samples, [&](const auto& each) {
    return asked.plugin->metric_named(each.first).pass != name;
  });
  std::erase_if(outcome.parts,
                [&](const metric& each) { return !outcome.samples.contains(each.name); });
  if (name.empty()) return;
  std::erase_if(outcome.attachments, [&](const auto& each) {
    return each.first.substr(0, each.first.find('/')) != name;
  });
  outcome.series.clear();
}

}  // namespace

worker_client::worker_client(agent_client& agent, const manifest& plugin)
    : agent_(&agent), plugin_(&plugin) {
  agent.start_worker();
  greet();
  const std::string library = agent.programs().library_of(plugin, agent.where().runs_on);
  add({"load", library});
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
  for (auto next = agent_->read_line(limit); next.status == read_status::line;
       next = agent_->read_line(limit)) {
    const protocol::message fields = protocol::decode(next.line);
    if (fields.size() != 2 || fields[0] != protocol::hello) continue;
    if (fields[1] == protocol::version) return;
    throw environment_error(
        fmt::format("the worker speaks protocol {} and this gpusweep {}; rebuild both", fields[1],
                    protocol::version));
  }
  const auto& ending = agent_->ending();
  throw environment_error(with_last_words(
      fmt::format("the worker {} before it answered", ending ? ending->text() : "hung"),
      agent_->take_errors()));
}

void worker_client::add(const std::vector<std::string>& fields) {
  request_ += protocol::encode(fields);
}

void worker_client::begin_opening(const cell_request& first, bool is_crowded) {
  for (const setting_ptr& each : first.which->settings) {
    if (plugin_->parameter_named(each->name).scope == parameter_scope::process) {
      add({"parameter", each->name, each->wire});
    }
  }
  add_shadowed(*plugin_, "");
  const target& where = agent_->where();
  add({"option", "gpu", std::to_string(where.gpu)});
  add({"option", "cores", fmt::format("{}", fmt::join(where.cpus, ","))});
  const auto physical = agent_->identity().find("gpu_index");
  add({"option", "core_offset",
       physical != agent_->identity().end() ? physical->second : std::to_string(where.gpu)});
  if (is_crowded) add({"option", "crowded", "true"});
  if (has_one_stream(*first.plugin, *first.which)) add({"option", "one_stream", "true"});
  add({"open"});
  agent_->write(std::exchange(request_, ""));
}

round_outcome worker_client::await_opening() {
  return std::move(await_reply(start_timeout).outcome());
}

void worker_client::add_shadowed(const manifest& plugin, const std::string& prefix) {
  for (const setting_ptr& each : plugin.subject->shadowed())
    add({"parameter", prefix + each->name, each->wire});
}

void worker_client::add_values(const manifest& plugin, const cell& which,
                               const std::string& prefix) {
  add_shadowed(plugin, prefix);
  for (const setting_ptr& each : which.settings)
    add({"parameter", prefix + plugin.parameter_named(each->name).wire_name(), each->wire});
  for (const auto& [name, value] : plugin.subject->options_of(which))
    add({"option", prefix + name, value});
}

void worker_client::add_history(const cell_request& next) {
  if (next.memos != nullptr) {
    for (const auto& [name, value] : *next.memos) add({"option", name, value});
  }
  if (next.avoided != nullptr)
    add({"option", protocol::avoided_option, fmt::format("{}", fmt::join(*next.avoided, "\n"))});
  if (next.baseline == nullptr) return;
  add({"option", protocol::baseline, next.baseline->title});
  add_values(*next.baseline->plugin, next.baseline->which,
             std::string(protocol::baseline) + protocol::kernel_separator);
}

void worker_client::send_files(const cell_request& next, std::set<std::string>& sent) {
  const auto send = [&](std::span<const kernel_file> files) {
    for (const kernel_file& each : files) {
      if (sent.insert(each.digest).second) send_file(each);
    }
  };
  for (const cell& part : with_further_kernels(*next.plugin, {*next.which}))
    send(next.plugin->subject->files_of(part));
  if (next.baseline != nullptr)
    send(next.baseline->plugin->subject->files_of(next.baseline->which));
  if (next.further_files != nullptr) send(*next.further_files);
}

void worker_client::send_file(const kernel_file& file) {
  const auto ask = [&](const protocol::message& fields) {
    add(fields);
    const round_outcome answer = std::move(await_reply(start_timeout).outcome());
    if (!is_failure(answer.status)) return answer.status;
    throw environment_error(
        fmt::format("can't give {} to the target: {}", file.path, answer.detail));
  };
  const protocol::message has{"has", file.digest,
                              std::to_string(file.bytes ? file.bytes->size() : file.size)};
  if (ask(has) == cell_status::ok) return;
  const std::string unpacked = file.bytes ? "" : file.unpack();
  const std::string& bytes = file.bytes ? *file.bytes : unpacked;
  if (bytes.size() > 16 * part_bytes && !agent_->where().is_remote() &&
      put_in_cache(file.digest, bytes) && ask(has) == cell_status::ok)
    return;
  for (std::size_t at = 0; at == 0 || at < bytes.size(); at += part_bytes) {
    ask({"store", at + part_bytes < bytes.size() ? "" : file.digest, bytes.substr(at, part_bytes)});
  }
}

void worker_client::add_cell(const cell_request& next) {
  plugin_ = next.plugin;
  add_values(*plugin_, *next.which, "");
  for (const auto& [name, further] : further_kernels(*plugin_, *next.which))
    add_values(*plugin_, further, name + protocol::kernel_separator);
  if (plugin_->subject->is_process()) add({"option", "scratch", agent_->scratch()});
  if (next.purpose == round_purpose::screening) add({"option", "trial", "true"});
  const sampling_plan& plan = next.settings->sampling;
  add({"option", "round", std::to_string(next.round)});
  add({"option", "seed", std::to_string(next.seed)});
  add({"option", "min_samples", std::to_string(plan.min_samples)});
  add({"option", "max_samples", std::to_string(plan.max_samples)});
  add({"option", "budget_ns", std::to_string(plan.budget.count())});
  if (plan.is_brief.value_or(false)) add({"option", "brief", "true"});
  add({"option", "timeout_ns", std::to_string(next.settings->timeout.count())});
}

void worker_client::begin_building(const cell_request& next, const fact_map& facts) {
  add_cell(next);
  add({"option", "pass", "build"});
  add({"option", "gpu", std::to_string(agent_->where().gpu)});
  add({"option", "cores", fmt::format("{}", fmt::join(agent_->where().cpus, ","))});
  add({"option", "architecture", replace_all(fact_or_empty(facts, "compute_capability"), ".", "")});
  add({"option", "sm_count", fact_or_empty(facts, "sm_count")});
  add({"measure"});
  agent_->write(std::exchange(request_, ""));
}

round_outcome worker_client::await_building(const cell_request& next) {
  return std::move(await_reply(next.settings->timeout, true).outcome());
}

round_outcome worker_client::measure(const cell_request& next) {
  add_cell(next);
  add_history(next);
  const bool is_pass = next.later_pass != nullptr;
  if (is_pass) {
    add({"option", "pass", std::string(next.later_pass->name)});
    add({"option", "metrics", join(next.plugin->metrics_of_pass(next.later_pass->name), ",")});
    if (next.settings->passes.contains(next.later_pass->name)) add({"option", "stated", "true"});
    if (next.cells_before == 0) add({"option", "first", "true"});
    if (next.cells_after > 0) add({"option", "more", "true"});
  }
  add({"measure"});
  reply_reader reply = await_reply(next.settings->timeout, is_pass);
  round_outcome outcome = std::move(reply.outcome());
  if (reply.is_machine_fault()) {
    throw environment_error(fmt::format("a fault of the machine stopped the cell {}: {}",
                                        json_quote(next.which->key), outcome.detail));
  }
  keep_only_requested(next, outcome);
  if (!is_pass && outcome.status == cell_status::ok && outcome.samples.empty()) {
    outcome.status = cell_status::error;
    outcome.detail = "the plugin recorded no samples";
  }
  return outcome;
}

reply_reader worker_client::await_reply(std::chrono::nanoseconds timeout, bool is_pass) {
  if (!request_.empty()) agent_->write(std::exchange(request_, ""));
  reply_reader reply(*plugin_, is_pass);
  std::chrono::nanoseconds left = timeout;
  std::chrono::nanoseconds left_to_compile = std::max(timeout, compile_timeout);
  const auto read_line = [&] {
    std::chrono::nanoseconds& budget = reply.is_compiling() ? left_to_compile : left;
    const auto start = std::chrono::steady_clock::now();
    auto line = agent_->read_line(after(budget));
    budget -= std::chrono::steady_clock::now() - start;
    return line;
  };
  auto next = read_line();
  while (next.status == read_status::line && !reply.take(next.line)) next = read_line();

  round_outcome& outcome = reply.outcome();
  if (next.status == read_status::closed) {
    outcome.status = cell_status::crashed;
    outcome.detail = "the worker " + agent_->ending()->text();
  } else if (next.status == read_status::timed_out) {
    outcome.status = cell_status::timeout;
    outcome.detail = reply.is_compiling()
                         ? "the compiler didn't finish within " +
                               duration_text(std::max(timeout, compile_timeout))
                         : "no result within the timeout of " + duration_text(timeout);
  } else if (next.status == read_status::too_long) {
    outcome.status = cell_status::error;
    outcome.detail =
        fmt::format("the worker sent a line over {} MiB", child_process::most_line_bytes >> 20U);
  }
  const auto ending = agent_->ending();
  if (is_failure(outcome.status)) agent_->stop_worker();
  for (auto& [name, value] : outcome.facts) value = concealed_fact(name, value);
  outcome.detail = masked_output(outcome.detail);
  const std::string log = masked_output(agent_->take_errors());
  if (!log.empty()) outcome.attachments["log"] += log;
  if (next.status == read_status::line) return reply;
  if (!log.empty()) outcome.detail = with_last_words(outcome.detail, log);
  const int signal = ending && ending->by_signal ? ending->number : 0;
  const bool lacked_memory = signal == SIGKILL && agent_->has_run_out_of_memory();
  if (lacked_memory) outcome.detail += ", since memory ran out";
  if (lacked_memory || signal == SIGXFSZ || !sdk::machine_fault_in(log).empty())
    reply.blame_machine();
  return reply;
}

}  // namespace gpusweep
