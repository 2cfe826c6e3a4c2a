#include "cli/campaign.hpp"

#include <fmt/format.h>
#include <random>

#include "fleet/deployment.hpp"
#include "fleet/sharing.hpp"
#include "fleet/side_by_side.hpp"
#include "runner/git.hpp"
#include "runner/interrupt.hpp"

namespace gpusweep {

void campaign::add(const target& where, const run_info& run,
                   const std::vector<experiment>& experiments) {
  for (const auto& share : share_out(experiments, where.slurm ? where.slurm->jobs : 1)) {
    runs_.emplace_back(*store_, progress_, where, run, share);
  }
}

void campaign::resume(const target& where, run_record stored) {
  runs_.emplace_back(*store_, progress_, where, std::move(stored), shared_->plugins());
}

std::vector<run_outcome> campaign::run() {
  std::vector<installation> programs;
  programs.reserve(runs_.size());
  for (const measurement& each : runs_) {
    programs.push_back(installation_for(each.where(), library_directory(), each.plugins()));
  }
  shared_->plugins();  // read before the threads share it
  std::vector<run_outcome> outcomes(runs_.size());
  side_by_side(runs_.size(), [&](std::size_t i) { outcomes[i] = attempt(runs_[i], programs[i]); });
  progress_.clear();
  throw_if_interrupted();
  return outcomes;
}

void campaign::measure(measurement& one, const installation& programs) {
  const auto limit = [&] {
    return options_.wait ? std::optional(after(*options_.wait)) : std::nullopt;
  };
  try {
    one.run_to_end(programs, limit());
    return;
  } catch (const deployment_error&) {
    if (!options_.deploy) throw;
  }
  deploy(one.where(), bundle(library_directory(), shared_->plugins().all(), one.where().runs_on),
         [&](const std::string& message) { one.say(message); });
  one.run_to_end(programs, limit());
}

run_outcome campaign::attempt(measurement& one, const installation& programs) {
  std::string trouble;
  try {
    measure(one, programs);
  } catch (const environment_error& error) {
    trouble = error.what();
    progress_.say(fmt::format("gpusweep: target {}: {}", one.where().name, trouble));
    // A board that is off gets its run all the same, so that --resume can finish it.
    if (options_.store_failures || dynamic_cast<const unreachable_error*>(&error) != nullptr)
      one.open_run();
    one.give_up(trouble);
  } catch (const std::exception& error) {
    one.give_up(error.what());
    throw;
  }
  return {one.where().name, one.id(), one.is_complete(), trouble};
}

run_info new_run(const std::vector<experiment>& experiments) {
  run_info run;
  run.seed = std::random_device()();
  std::vector<std::filesystem::path> files;
  files.reserve(experiments.size());
  for (const experiment& each : experiments) files.emplace_back(each.info.path);
  if (const auto git = read_git_state(files)) {
    run.git_commit = git->commit;
    run.git_dirty = git->dirty;
  }
  return run;
}

}  // namespace gpusweep
