#include "engine/run/sweep.hpp"
#include "store/findings/review.hpp"

#include <fmt/format.h>

namespace gpusweep {
namespace {

sweep_result result_of(shared_database& store, const std::vector<run_outcome>& outcomes) {
  sweep_result made;
  for (const run_outcome& each : outcomes) {
    if (!each.trouble.empty()) made.status = exit_status::environment;
    if (!each.complete) continue;
    made.runs.push_back(store.load(each.id));
    if (made.runs.back().has_findings()) made.status = std::max(made.status, exit_status::finding);
  }
  if (!made.runs.empty()) store.with(review_findings);
  return made;
}

}  // namespace

sweep_result sweep(workspace& here, const std::vector<target>& targets,
                   const std::vector<experiment>& experiments, const run_info& run,
                   const scheduler_maker& make_scheduler) {
  shared_database store(here.database_path());
  parallel_runs runs(here, store);
  for (const target& where : targets) runs.add(where, run, experiments, make_scheduler);
  return result_of(store, runs.run());
}

sweep_result resume_sweep(workspace& here, run_record stored) {
  shared_database store(here.database_path());
  if (stored.info.kind == run_kind::tuning)
    throw input_error(
        fmt::format("run {0} is a search; use `gpusweep tune --resume {0}`", stored.info.id));
  if (stored.info.status == run_status::complete)
    return result_of(store, {{stored.info.target, stored.info.id, true, ""}});
  if (stored.info.kind == run_kind::comparison) {
    throw input_error(fmt::format("run {} is a comparison; give the command that began it again",
                                  stored.info.id));
  }
  const target where = here.settings().target_named(stored.info.target);
  parallel_runs rest(here, store);
  rest.resume(where, std::move(stored));
  return result_of(store, rest.run());
}

}  // namespace gpusweep
