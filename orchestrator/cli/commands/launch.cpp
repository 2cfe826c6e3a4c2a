#include <fmt/format.h>

#include "base/system/interrupt.hpp"
#include "cli/experiment_options.hpp"
#include "engine/run/profiler_launch.hpp"

namespace gpusweep {
namespace {

exit_status launch(workspace& here, const arguments& given) {
  const std::vector<experiment> experiments = experiments_of_that_name(here, given);
  std::size_t cells = 0;
  for (const experiment& each : experiments) cells += each.cells.size();
  if (cells != 1) {
    throw input_error(fmt::format(
        "that is {}; choose one with --only or --experiment, from those that `plan` lists",
        counted(cells, "cell")));
  }
  const experiment& planned =
      *std::ranges::find_if(experiments, [](auto& each) { return !each.cells.empty(); });
  if (planned.plugin->takes_program) throw input_error("start the program itself in the profiler");
  const target where = chosen_target(here, given);
  if (where.is_remote())
    throw input_error(
        "--target: a profiler sees only this machine; run gpusweep on the target itself");

  defer_interrupts();
  const cell& which = planned.cells.front();
  const std::string failure = launch_for_profiler(where, planned, which, inform);
  inform(fmt::format("{}, {}: {}", planned.info.name, which.key,
                     failure.empty() ? "launched" : failure));
  return failure.empty() ? exit_status::ok : exit_status::finding;
}

}  // namespace

command launch_command() {
  std::vector<option> options = experiment_options();
  options.push_back({"--experiment", arity::one, "NAME", "The cell's experiment"});
  options.push_back({"--target", arity::one, "NAME", "One on this machine (default: local)"});
  return {"launch",
          "Run one cell's kernels untimed, for ncu or another profiler to watch",
          {"launch sweep.yaml --only threads=256 --only elements=2^20"},
          std::move(options),
          launch};
}

}  // namespace gpusweep
