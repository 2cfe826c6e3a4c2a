#include "targets/agent_client.hpp"

#include <fmt/format.h>
#include <cstdlib>
#include <thread>
#include <utility>

#include "base/quantity.hpp"
#include "base/system/interrupt.hpp"
#include "model/secrets/secrets.hpp"

namespace gpusweep {
namespace {

using namespace std::chrono_literals;
using read_status = child_process::read_status;

constexpr auto ping_interval = 10s;
constexpr auto agent_patience = 120s;
constexpr auto hook_limit = std::chrono::seconds(protocol::hook_limit_seconds) + 60s;

constexpr std::string_view no_agent = "gpusweep-no-agent";

// $1 is the agent, and $2 the directory for `before` and `after`.
std::string start_script() {
  return fmt::format(R"([ -z "$2" ] || cd "$2"; [ -x "$1" ] && exec "$1"; echo; echo {})",
                     no_agent);
}

bool has_passed(const std::optional<deadline>& limit) {
  return limit && after(0s) >= *limit;
}

}  // namespace

deployment_error::deployment_error(const target& where, bool is_missing)
    : environment_error(
          fmt::format("{}; run `gpusweep deploy {}{}`",
                      is_missing ? "nothing is deployed there" : "its deployment is stale",
                      where.name.starts_with('-') ? "-- " : "", shell_quote(where.name))),
      missing(is_missing) {}

agent_client::agent_client(const target& where, installation programs, wait_policy waiting)
    : target_(&where),
      programs_(std::move(programs)),
      waiting_(std::move(waiting)),
      process_(where, start_script(), {programs_.agent(), where.working_directory}) {
  // A build waits for measurements, so it comes before any lock.
  if (programs_.build_shipped) programs_.built_shipped = programs_.build_shipped(waiting_.notify);
  greet();
  connected_ = true;
  // Only a network goes silent. A run that is merely suspended here must survive.
  if (where.is_remote()) send({"patience", std::to_string(agent_patience.count())});
  identity_ = demand({"attach", name_of(where.runs_on), std::to_string(where.gpu)}).facts;
}

agent_client::~agent_client() {
  try {
    close();
  } catch (const std::exception& error) {
    waiting_.notify(error.what());
  }
}

void agent_client::give_up_waiting() {
  const std::string errors = process_->take_errors();
  if (target_->slurm)
    throw queue_error(with_last_words("its Slurm job didn't start in time", errors));
  throw unreachable_error(with_last_words("it didn't answer within 120 s", errors));
}

void agent_client::greet() {
  const deadline limit = target_->slurm ? waiting_.limit.value_or(deadline::max()) : after(120s);
  deadline notice = target_->slurm ? after(3s) : deadline::max();
  for (;;) {
    const auto next = process_->read_line(std::min(limit, after(200ms)));
    if (next.status == read_status::timed_out) {
      if (has_passed(limit)) give_up_waiting();
      if (waiting_.is_needless()) throw needless_wait();
      if (!has_passed(notice)) continue;
      waiting_.notify("waiting for its Slurm job to start");
      notice = deadline::max();
      continue;
    }
    if (next.status != read_status::line)
      throw unreachable_error("can't be reached: " + process_.describe_end());

    const message fields = protocol::decode(next.line);
    const bool is_hello = fields.size() == 2 && fields[0] == protocol::agent_hello;
    if (is_hello && fields[1] == protocol::agent_version) return;
    if (!is_hello && fields[0] != no_agent) continue;
    if (programs_.deployed) throw deployment_error(*target_, !is_hello);
    throw environment_error(fmt::format(
        "{} is missing there, or of another version. Rebuild gpusweep, or give the target a "
        "`directory` and run `gpusweep deploy`",
        programs_.agent()));
  }
}

void agent_client::send(const message& fields) {
  process_->write(protocol::encode(fields));
}

void agent_client::lose(const std::string& cause) {
  connected_ = false;
  throw unreachable_error(
      fmt::format("the connection was lost: {}{}", cause,
                  owes_after_ ? ". The target runs `after` by itself, unless it went down" : ""));
}

std::optional<agent_client::message> agent_client::receive(deadline limit) {
  for (;;) {
    if (has_passed(next_ping_)) {
      if (target_->is_remote()) send({"ping"});
      next_ping_ = after(ping_interval);
    }
    const auto next = process_->read_line(std::min(limit, next_ping_));
    if (next.status == read_status::line) {
      message fields = protocol::decode(next.line);
      fields.resize(4);
      if (fields[0] == "closed") {
        owes_after_ = false;
        lose(fmt::format("{}{}", process_.describe_end(),
                         fields[2].empty() ? "" : "; `after` " + masked_output(fields[2])));
      }
      take_from_worker(fields);
      return fields;
    }
    if (next.status != read_status::timed_out) lose(process_.describe_end());
    if (has_passed(limit)) return std::nullopt;
  }
}

void agent_client::take_from_worker(const message& fields) {
  if (fields[0] == "out") output_ += fields[1];
  if (fields[0] == "err") errors_ += fields[1];
  if (errors_.size() > child_process::most_error_bytes)
    errors_.erase(0, errors_.size() - child_process::most_error_bytes);
  if (fields[0] == "ended") {
    ending_ = {fields[1] == "signal",
               static_cast<int>(std::strtol(fields[2].c_str(), nullptr, 10))};
  }
}

agent_client::reply agent_client::request(const message& fields, std::chrono::seconds limit) {
  send(fields);
  const deadline end = after(limit);
  reply answer;
  while (const auto received = receive(end)) {
    const message& next = *received;
    if (next[0] == "fact") answer.facts[next[1]] = next[2];
    if (next[0] == "hazard") answer.hazards.push_back({next[1], next[2], next[3]});
    if (next[0] != "done") continue;
    answer.status = next[1];
    answer.detail = masked_output(next[2]);
    return answer;
  }
  lose("no answer for " + duration_text(limit));
}

agent_client::reply agent_client::demand(const message& fields) {
  reply answer = request(fields);
  if (answer.status == "error") throw environment_error(answer.detail);
  return answer;
}

bool agent_client::try_lock() {
  return demand({"lock"}).status == "ok";
}

void agent_client::begin() {
  for (bool first = true; !try_lock(); first = false) {
    if (has_passed(waiting_.limit))
      throw environment_error("another gpusweep held its device for too long");
    if (waiting_.is_needless()) throw needless_wait();
    if (first) waiting_.notify("waiting for another gpusweep to finish with its device");
    std::this_thread::sleep_for(200ms);
  }
  check_deployment();
  has_run_out_of_memory();
  owes_after_ = !target_->after.empty();
  if (owes_after_) send({"after", target_->after});
  if (target_->before.empty()) return;
  if (const reply answer = request({"before", target_->before}, hook_limit);
      answer.status != "ok") {
    throw environment_error("`before` " + answer.detail);
  }
}

void agent_client::close() {
  if (!std::exchange(connected_, false)) return;
  process_->close_input();
  process_->ignore_interrupts();
  const deadline limit = after(owes_after_ ? hook_limit : 60s);
  for (auto next = process_->read_line(limit); next.status == read_status::line;
       next = process_->read_line(limit)) {
    const message fields = protocol::decode(next.line);
    if (fields.size() != 3 || fields[0] != "closed") continue;
    process_->wait(after(10s));
    if (fields[1] != "ok") throw environment_error("`after` " + masked_output(fields[2]));
    return;
  }
  if (owes_after_)
    throw environment_error("the connection ended before `after` did, so it may not have run");
}

void agent_client::check_deployment() {
  for (const auto& [file, text] : programs_.stamps) {
    if (demand({"read", programs_.root / file}).facts["text"] != text)
      throw deployment_error(*target_, false);
  }
}

bool agent_client::exists(const std::string& path) {
  return request({"exists", path}).status == "ok";
}

std::vector<timing_hazard> agent_client::hazards() {
  return demand({"inspect"}).hazards;
}

telemetry agent_client::sense() {
  fact_map read = demand({"sense"}).facts;
  const auto number = [&](const char* name) -> std::optional<double> {
    const auto parts = split_quantity(read[name]);
    return parts ? std::optional(parts->number) : std::nullopt;
  };
  return {0,
          number("sm_clock_mhz"),
          number("memory_clock_mhz"),
          number("temperature_c"),
          number("power_w"),
          read["throttle"],
          read["power_mode"]};
}

bool agent_client::has_run_out_of_memory() {
  const std::string now = demand({"memory_kills"}).facts["count"];
  const std::string before = std::exchange(memory_kills_, now);
  return !before.empty() && before != now;
}

const std::string& agent_client::scratch() {
  if (scratch_.empty()) scratch_ = demand({"scratch"}).facts["path"];
  return scratch_;
}

void agent_client::start_worker() {
  demand({"start", programs_.worker()});
  output_.clear();
  errors_.clear();
  ending_.reset();
}

agent_client::parked_worker agent_client::park_worker() {
  std::string number = demand({"park"}).facts["worker"];
  return {std::move(number), std::exchange(output_, ""), take_errors(), std::exchange(ending_, {})};
}

void agent_client::resume_worker(parked_worker which) {
  demand({"resume", which.number});
  output_ = std::move(which.output);
  errors_ = std::move(which.errors);
  ending_ = which.ending;
}

void agent_client::drop_worker(const parked_worker& which) {
  demand({"drop", which.number});
}

void agent_client::reap() {
  demand({"reap"});
}

void agent_client::stop_worker() {
  demand({"stop"});
}

void agent_client::write(const std::string& bytes) {
  send({"in", bytes});
}

child_process::read_result agent_client::read_line(deadline limit) {
  for (std::size_t searched = 0;;) {
    if (const auto end = output_.find('\n', searched); end != std::string::npos) {
      std::string line = output_.substr(0, end);
      output_.erase(0, end + 1);
      return {read_status::line, std::move(line)};
    }
    searched = output_.size();
    if (output_.size() > child_process::most_line_bytes) return {read_status::too_long, ""};
    if (ending_) return {read_status::closed, ""};
    if (has_passed(limit) || !receive(limit)) return {read_status::timed_out, ""};
  }
}

std::string agent_client::take_errors() {
  return std::exchange(errors_, "");
}

}  // namespace gpusweep
