#include "runner/runner.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <set>
#include <utility>

#include "model/error.hpp"
#include "runner/interrupt.hpp"

namespace gpusweep {
namespace {

bool is_built(const manifest& plugin, backend runs_on) {
  return std::filesystem::exists(library_of(plugin, runs_on));
}

constexpr std::string_view cpu_hint = "`--target cpu` times the kernels' host references instead";

}  // namespace

runner::runner(std::filesystem::path worker_program, target where, std::int64_t seed)
    : worker_program_(std::move(worker_program)), target_(std::move(where)), seed_(seed) {}

// Loading without opening the device takes milliseconds, and finds a stale plugin before the run.
void runner::check_plugins(const std::vector<job>& jobs) const {
  std::set<const manifest*> plugins;
  for (const job& each : jobs) plugins.insert(each.plugin.get());
  for (const manifest* plugin : plugins) {
    if (is_built(*plugin, target_.runs_on)) {
      const worker_client loads(worker_program_, target_, *plugin);
    } else if (target_.runs_on == backend::cuda) {
      throw environment_error(
          fmt::format("no GPU can be used: the plugin {} was built without the CUDA toolkit ({} is "
                      "missing). {}",
                      plugin->name, library_of(*plugin, backend::cuda).string(), cpu_hint));
    }
  }
}

void runner::run(std::vector<job>& jobs, run_observer& observer) {
  check_plugins(jobs);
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
    }
  }
  worker_.reset();
}

round_outcome runner::measure(const job& next, int round, run_observer& observer) {
  round_outcome outcome;
  if (!is_built(*next.plugin, target_.runs_on)) {
    outcome.status = cell_status::unsupported;
    outcome.detail = fmt::format("the plugin {} measures only GPUs", next.plugin->name);
    return outcome;
  }
  if (!worker_is_usable_) outcome = replace_worker(next, observer);
  if (outcome.status == cell_status::ok) {
    outcome = worker_->measure(next.which, *next.settings, round, seed_);
  }
  worker_is_usable_ = !is_failure(outcome.status);
  return outcome;
}

round_outcome runner::replace_worker(const job& next, run_observer& observer) {
  // The old context is torn down while the new one is made, and is gone before anything is timed.
  // That also keeps a driver without persistence mode from shutting the GPU down in between.
  std::unique_ptr<worker_client> previous = std::move(worker_);
  if (previous) previous->dismiss();
  const auto start = [&] {
    worker_ = std::make_unique<worker_client>(worker_program_, target_, *next.plugin);
    return worker_->open(next.which);
  };
  round_outcome opened = start();
  // A GPU in exclusive mode, or one short of memory, has no room for two contexts.
  if (std::exchange(previous, nullptr) && opened.status != cell_status::ok) opened = start();

  if (opened.status == cell_status::unsupported || opened.status == cell_status::error) {
    const bool no_gpu =
        opened.status == cell_status::unsupported && target_.runs_on == backend::cuda;
    throw environment_error(fmt::format("target {}: {}{}", target_.name, opened.detail,
                                        no_gpu ? fmt::format(". {}", cpu_hint) : ""));
  }
  if (opened.status == cell_status::ok) observer.on_device(opened.facts);
  opened.facts.clear();
  return opened;
}

}  // namespace gpusweep
