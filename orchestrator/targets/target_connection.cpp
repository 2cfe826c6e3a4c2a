#include "targets/target_connection.hpp"

#include <fmt/format.h>

#include "base/system/interrupt.hpp"
#include "protocol/worker.hpp"

namespace gpusweep {
namespace {

std::string_view cpu_hint(const target& where) {
  if (where.runs_on == backend::cpu || where.is_remote()) return "";
  return ". `--target cpu` times the kernels' host references instead";
}

// The shared libraries that its baseline loads and it doesn't.
std::string further_libraries_of(const cell_request& next) {
  if (next.baseline == nullptr) return "";
  const std::string others = next.baseline->plugin->subject->shared_libraries(next.baseline->which);
  return others == next.plugin->subject->shared_libraries(*next.which) ? "" : others;
}

}  // namespace

std::string worker_key(const manifest& plugin, const cell& which) {
  std::string key = plugin.name + (has_one_stream(plugin, which) ? "\none stream" : "\n");
  for (const parameter& spec : plugin.parameters) {
    const setting* given = which.find(spec.name);
    const std::string& value = given != nullptr ? given->text : spec.default_value->text;
    key += '\n';
    if (spec.scope == parameter_scope::process || std::ranges::count(spec.own_worker, value) > 0)
      key += value;
  }
  for (const cell& part : with_further_kernels(plugin, {which}))
    key += plugin.subject->shared_libraries(part);
  return key;
}

target_connection::target_connection(const target& where, installation programs,
                                     wait_policy waiting, device_listener on_device)
    : agent_(where, std::move(programs), std::move(waiting)),
      on_device_(std::move(on_device)),
      target_facts_(agent_.identity()) {
  agent_.begin();
  const std::string mode = agent_.sense().power_mode;
  if (!mode.empty()) target_facts_["power_mode"] = mode;
  if (!where.power_mode.empty() && fold(mode) != fold(where.power_mode)) {
    throw environment_error(
        fmt::format("it must be in power mode {}, but {}. A mode that changes a Jetson's cores is "
                    "in force only after a reboot",
                    where.power_mode, mode.empty() ? "its mode can't be read" : "is in " + mode));
  }
}

bool target_connection::can_load(const manifest& plugin) {
  if (loadable_.contains(plugin.name)) return loadable_[plugin.name];
  const target& where = agent_.where();
  const std::string library = agent_.programs().library_of(plugin, where.runs_on);
  if (agent_.exists(library)) {
    retire_worker();
    const worker_client loads(agent_, plugin);
    return loadable_[plugin.name] = true;
  }
  if (agent_.programs().deployed &&
      (where.runs_on == backend::cuda || is_built_here(plugin, where.runs_on))) {
    throw environment_error(
        fmt::format("the plugin {} can't be deployed: {} has no sources for {}.so", plugin.name,
                    plugin.directory.string(), name_of(where.runs_on)));
  }
  if (where.runs_on == backend::cuda) {
    throw environment_error(fmt::format(
        "no GPU can be used: the plugin {} was built without the CUDA toolkit ({} is missing){}",
        plugin.name, library, cpu_hint(where)));
  }
  return loadable_[plugin.name] = false;
}

round_outcome target_connection::measure(cell_request next) {
  throw_if_interrupted();
  round_outcome outcome;
  if (!can_load(*next.plugin)) {
    outcome.status = cell_status::unsupported;
    outcome.detail = fmt::format("the plugin {} measures only GPUs", next.plugin->name);
    return outcome;
  }
  if (auto error = builders_.prepare(next, device_facts_)) {
    outcome.status = cell_status::error;
    outcome.detail = std::move(*error);
    return outcome;
  }
  if (!further_libraries_of(next).empty() &&
      !next.plugin->subject->shared_libraries(*next.which).empty()) {
    outcome.status = cell_status::unsupported;
    outcome.detail =
        fmt::format("it has other shared libraries than {}, and one process can't load both",
                    next.baseline->title);
    if (next.later_pass != nullptr) return outcome;
    next.baseline = nullptr;
  }
  const setting* kernel = next.which->find("kernel");
  std::set<std::string>& avoided =
      avoided_steps_[{next.plugin->subject.get(), kernel != nullptr ? kernel->text : ""}];
  next.avoided = &avoided;
  const auto has_failed_at_new_risk = [&] {
    const std::string step = fact_or_empty(outcome.facts, protocol::risk_fact);
    return is_failure(outcome.status) && !step.empty() && avoided.insert(step).second;
  };
  for (outcome = attempt(next); has_failed_at_new_risk();) outcome = attempt(next);
  // The memory that it lacks may be what the spare workers hold.
  if (outcome.status == cell_status::unsupported && next.later_pass == nullptr &&
      spares_.holds_any()) {
    spares_.give_up();
    retire_worker();
    outcome = attempt(next);
  }
  return outcome;
}

round_outcome target_connection::attempt(const cell_request& next) {
  const bool is_timed = next.later_pass == nullptr;
  const std::string key = worker_key(*next.plugin, *next.which) + further_libraries_of(next);
  if (key != worker_key_ || (is_timed && worker_was_observed_)) replace_worker(next, key);
  worker_key_.clear();
  worker_->send_files(next, files_sent_);
  round_outcome outcome = worker_->measure(next);
  next.plugin->subject->read_figures(*next.plugin, *next.which, is_timed, outcome,
                                     names_seen_[{next.plugin, next.which->key}]);
  if (is_timed && outcome.status != cell_status::unsupported) outcome.sensors = agent_.sense();
  // The failure is the cell's own only if the device can still be opened. The next cell needs a new
  // worker anyway.
  if (is_failure(outcome.status)) open_worker(next);
  worker_key_ = key;
  worker_was_observed_ = !is_timed && !is_failure(outcome.status);
  return outcome;
}

void target_connection::replace_worker(const cell_request& next, const std::string& key) {
  spares_.prepare(next, key);
  if (std::optional<worker_client> ready = spares_.take(key)) {
    worker_ = std::move(ready);
  } else {
    open_worker(next);
  }
}

void target_connection::open_worker(const cell_request& next) {
  // The old context is torn down while the new one is made, and is gone before anything is timed.
  // That also keeps a driver without persistence mode from shutting the GPU down in between.
  const bool overlaps = worker_.has_value();
  const auto start = [&] {
    worker_.emplace(agent_, *next.plugin).begin_opening(next, is_profiled_);
    round_outcome outcome = worker_->await_opening();
    agent_.reap();
    return outcome;
  };
  round_outcome opened = start();
  // A GPU in exclusive mode, or one short of memory, has no room for two contexts.
  if (overlaps && opened.status != cell_status::ok) opened = start();

  if (opened.status != cell_status::ok) {
    const bool no_gpu = opened.status == cell_status::unsupported;
    throw environment_error(
        fmt::format("{}{}", opened.detail, no_gpu ? cpu_hint(agent_.where()) : ""));
  }
  if (const auto room = opened.facts.extract("room_for_workers"); room && is_digits(room.mapped()))
    spares_.allow(std::stoul(room.mapped().substr(0, 3)));
  opened.facts.insert(target_facts_.begin(), target_facts_.end());
  on_device_(device_facts_ = opened.facts);
}

}  // namespace gpusweep
