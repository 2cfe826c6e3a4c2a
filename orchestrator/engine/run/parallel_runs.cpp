#include "engine/run/parallel_runs.hpp"

#include <fmt/format.h>

#include "base/system/interrupt.hpp"
#include "base/system/side_by_side.hpp"
#include "engine/run/slurm_shares.hpp"
#include "engine/target_programs.hpp"
#include "engine/tune/stored_winners.hpp"
#include "targets/deployment.hpp"

namespace gpusweep {

void parallel_runs::add(const target& where, const run_info& run,
                        const std::vector<experiment>& experiments,
                        const scheduler_maker& make_scheduler) {
  const int jobs = where.slurm && run.kind <= run_kind::partial ? where.slurm->jobs : 1;
  for (const auto& share : share_out(as_on_target(experiments, where.name), jobs))
    runs_.emplace_back(*store_, progress_, where, run, share, make_scheduler);
}

void parallel_runs::resume(const target& where, run_record stored,
                           const scheduler_maker& make_scheduler) {
  runs_.emplace_back(*store_, progress_, where, std::move(stored), here_->plugins(),
                     make_scheduler);
}

std::vector<run_outcome> parallel_runs::run() {
  const auto programs = transformed(
      runs_, [](const active_run& each) { return programs_of(each.where(), each.plugins()); });
  here_->plugins();  // read before the threads share it
  std::vector<run_outcome> outcomes(runs_.size());
  side_by_side(runs_.size(), [&](std::size_t i) { outcomes[i] = attempt(runs_[i], programs[i]); });
  progress_.clear();
  throw_if_interrupted();
  return outcomes;
}

void parallel_runs::measure(active_run& one, const installation& programs) {
  const auto limit = [&] {
    return options_.wait ? std::optional(after(*options_.wait)) : std::nullopt;
  };
  try {
    one.run_to_end(programs, limit());
    return;
  } catch (const deployment_error&) {
    if (!options_.deploy) throw;
  }
  const auto plugins = options_.deploys_own_plugins ? one.plugins() : here_->plugins().all();
  deploy(one.where(), bundle(library_directory(), plugins, one.where().runs_on),
         [&](const std::string& message) { one.say(message); });
  one.run_to_end(programs, limit());
}

run_outcome parallel_runs::attempt(active_run& one, const installation& programs) {
  std::string trouble;
  bool failed_to_build = false;
  try {
    measure(one, programs);
  } catch (const environment_error& error) {
    trouble = error.what();
    failed_to_build = dynamic_cast<const build_error*>(&error) != nullptr;
    progress_.say(fmt::format("gpusweep: target {}: {}", one.where().name, trouble));
    // A board that is off gets its run all the same, so that --resume can finish it.
    if (options_.store_failures || dynamic_cast<const unreachable_error*>(&error) != nullptr)
      one.open_run();
    one.give_up(trouble);
  } catch (const std::exception& error) {
    one.give_up(error.what());
    throw;
  }
  return {one.where().name, one.id(), one.is_complete(), trouble, failed_to_build};
}

}  // namespace gpusweep
