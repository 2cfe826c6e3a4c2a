#include "runner/runner.hpp"

#include <fmt/format.h>
#include <algorithm>

#include "model/error.hpp"
#include "runner/interrupt.hpp"

namespace gpusweep {
namespace {

std::string_view cpu_hint(const target& where) {
  if (where.runs_on == backend::cpu || where.is_remote()) return "";
  return ". `--target cpu` times the kernels' host references instead";
}

}  // namespace

// Loading without opening the device takes milliseconds, and finds a stale plugin before the run.
void runner::check_plugins(const std::vector<job>& jobs) {
  const target& where = agent_->where();
  std::map<std::string, const manifest*> plugins;
  for (const job& each : jobs) plugins.emplace(each.plugin->name, each.plugin.get());
  for (const auto& [name, plugin] : plugins) {
    const std::string library = agent_->programs().library_of(*plugin, where.runs_on);
    if (agent_->exists(library)) {
      const worker_client loads(*agent_, *plugin);
      built_.insert(name);
    } else if (agent_->programs().deployed &&
               (where.runs_on == backend::cuda || is_built_here(*plugin, where.runs_on))) {
      throw environment_error(
          fmt::format("the plugin {} can't be deployed: {} has no sources for {}.so", plugin->name,
                      plugin->directory.string(), name_of(where.runs_on)));
    } else if (where.runs_on == backend::cuda) {
      throw environment_error(fmt::format(
          "no GPU can be used: the plugin {} was built without the CUDA toolkit ({} is missing){}",
          plugin->name, library, cpu_hint(where)));
    }
  }
}

void runner::run(std::vector<job>& jobs, run_observer& observer) {
  check_plugins(jobs);
  target_facts_ = agent_->identity();
  if (const std::string mode = agent_->sense().power_mode; !mode.empty())
    target_facts_["power_mode"] = mode;

  const auto has_rounds_left = [](const job& each) { return each.rounds_left() > 0; };
  for (int round = 1; std::ranges::any_of(jobs, has_rounds_left); ++round) {
    for (const batch& indices : schedule_round(jobs, round, seed_)) {
      worker_is_usable_ = false;
      for (const std::size_t index : indices) {
        throw_if_interrupted();
        job& next = jobs[index];
        const round_outcome outcome = measure(next, round, observer);
        if (outcome.status == cell_status::ok) next.rounds_done = round;
        if (outcome.status != cell_status::ok || round == next.settings->rounds) {
          next.status = outcome.status;
        }
        observer.on_round(index, round, outcome);
      }
      take_extra_passes(jobs, indices, round, observer);
    }
  }
}

round_outcome runner::measure(const job& next, int round, run_observer& observer) {
  round_outcome outcome;
  if (!built_.contains(next.plugin->name)) {
    outcome.status = cell_status::unsupported;
    outcome.detail = fmt::format("the plugin {} measures only GPUs", next.plugin->name);
    return outcome;
  }
  outcome = take_pass(next, round, pass::timed, observer);
  if (outcome.status != cell_status::unsupported) outcome.sensors = agent_->sense();
  return outcome;
}

// Tracing slows a process for good, so it comes after all that the host times in it.
void runner::take_extra_passes(const std::vector<job>& jobs, const batch& indices, int round,
                               run_observer& observer) {
  for (const pass which : {pass::trace, pass::timeline}) {
    for (const std::size_t index : indices) {
      if (!wants(jobs[index], round, which)) continue;
      throw_if_interrupted();
      const round_outcome outcome = take_pass(jobs[index], round, which, observer);
      // Or a broken tracer would cost a worker, or a timeout, for every cell.
      if (which == pass::trace && is_failure(outcome.status)) can_trace_ = false;
      observer.on_extra_pass(index, round, which, outcome);
    }
  }
}

bool runner::wants(const job& next, int round, pass which) const {
  if (next.rounds_done != round) return false;
  if (which == pass::timeline) return next.settings->timeline && round == 1;
  return can_trace_ && next.settings->trace &&
         std::ranges::any_of(next.plugin->metrics, &metric::traced);
}

round_outcome runner::take_pass(const job& next, int round, pass which, run_observer& observer) {
  round_outcome outcome;
  if (!worker_is_usable_) outcome = replace_worker(next, observer);
  if (outcome.status == cell_status::ok) {
    worker_->send_files(next, files_sent_);
    outcome = worker_->measure(next, round, seed_, which);
  }
  worker_is_usable_ = !is_failure(outcome.status);
  return outcome;
}

round_outcome runner::replace_worker(const job& next, run_observer& observer) {
  // The old context is torn down while the new one is made, and is gone before anything is timed.
  // That also keeps a driver without persistence mode from shutting the GPU down in between.
  const bool overlaps = worker_.has_value();
  const auto start = [&] {
    round_outcome outcome = worker_.emplace(*agent_, *next.plugin).open(next.which);
    agent_->reap();
    return outcome;
  };
  round_outcome opened = start();
  // A GPU in exclusive mode, or one short of memory, has no room for two contexts.
  if (overlaps && opened.status != cell_status::ok) opened = start();

  if (opened.status == cell_status::unsupported || opened.status == cell_status::error) {
    const bool no_gpu = opened.status == cell_status::unsupported;
    throw environment_error(
        fmt::format("{}{}", opened.detail, no_gpu ? cpu_hint(agent_->where()) : ""));
  }
  opened.facts.insert(target_facts_.begin(), target_facts_.end());
  if (opened.status == cell_status::ok) observer.on_device(opened.facts);
  opened.facts.clear();
  return opened;
}

}  // namespace gpusweep
