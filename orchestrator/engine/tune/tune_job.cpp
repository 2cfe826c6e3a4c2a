#include "engine/tune/tune_job.hpp"

#include <fmt/format.h>

#include "base/uuid.hpp"
#include "engine/tune/tuning_scheduler.hpp"
#include "store/reading/run_reader.hpp"
#include "store/searches.hpp"

namespace gpusweep {
namespace {

std::map<std::string, tuning_history> read_histories(const std::vector<experiment>& experiments,
                                                     shared_database& store,
                                                     const tune_request& asked) {
  std::map<std::string, tuning_history> all;
  if (asked.is_cold) return all;
  for (const experiment& each : experiments) {
    tuning_history& known =
        all.try_emplace(each.info.name, each.info.name, each.tune->goal, each.tune->over)
            .first->second;
    if (std::filesystem::exists(store.path())) store.with([&](connection& db) { known.read(db); });
  }
  return all;
}

winner_search& add_search(target_searches& to, search_record record, std::int64_t seed) {
  const experiment& of = *std::ranges::find(to.experiments, record.experiment,
                                            [](const experiment& each) { return each.info.name; });
  const auto history = to.histories.find(of.info.name);
  return to.searches.emplace_back(
      of, std::move(record), to.target,
      static_cast<std::uint64_t>(seed) + (std::uint64_t{to.searches.size()} << 53U),
      history != to.histories.end() ? &history->second : nullptr);
}

// The run whose record has come furthest is the one that holds the finals.
void restore_search(target_searches& into, const std::vector<run_record>& runs,
                    std::size_t position, const tune_request& asked) {
  const run_record& furthest = *std::ranges::max_element(runs, {}, [&](const run_record& each) {
    const search_record& own = each.searches.at(position);
    return std::pair(own.stage, own.seconds);
  });
  search_record record = furthest.searches.at(position);
  if (asked.budget) record.budget = asked.budget->text();
  winner_search& search = add_search(into, record, furthest.info.seed.value_or(0));
  if (record.has_ended()) return;
  for (const run_record& run : runs) {
    for (const cell_record& each : run.cells) {
      const cell_identity& id = each.identity;
      if (id.experiment == record.experiment && record.holds(parse_settings(id.settings)))
        search.restore(each, &run == &furthest && record.has_finalist(id.key));
    }
  }
}

tune_result run_all(parallel_runs& runs, const std::deque<target_searches>& all) {
  tune_result made;
  try {
    for (const run_outcome& each : runs.run()) made.had_trouble |= !each.trouble.empty();
  } catch (const interrupted_error&) {
    made.was_interrupted = true;
  }
  for (const target_searches& on_target : all) {
    for (const winner_search& each : on_target.searches)
      made.searches.emplace_back(on_target.target, each.so_far());
  }
  return made;
}

}  // namespace

exit_status tune_result::status() const {
  if (was_interrupted) return exit_status::interrupted;
  if (had_trouble) return exit_status::environment;
  const auto has_won = [](const auto& each) { return each.second.stage == search_stage::won; };
  return std::ranges::all_of(searches, has_won) ? exit_status::ok : exit_status::finding;
}

tune_result tune(workspace& here, const std::vector<target>& targets,
                 std::vector<experiment> experiments, run_info run, const tune_request& asked) {
  run.kind = run_kind::tuning;
  std::set<cell_name> wanted;
  for (experiment& each : experiments) {
    for (const cell& one : std::exchange(each.cells, {})) wanted.emplace(each.info.name, one.key);
    each.claims.clear();
    each.info.measure.sampling.is_brief = false;  // finalists differ by less than any margin
  }
  shared_database store(here.database_path());
  const auto histories = read_histories(experiments, store, asked);
  std::deque<target_searches> all;
  parallel_runs runs(here, store);
  for (const target& where : targets) {
    target_searches& own = all.emplace_back();
    own.target = where.name;
    own.experiments = experiments;
    own.histories = histories;
    const std::string job = random_uuid();
    for (const experiment& each : own.experiments) {
      for (const choice& fixed : each.tune->groups) {
        if (!wanted.contains({each.info.name, make_cell(*each.plugin, fixed).key})) continue;
        add_search(own, new_search(each, fixed, asked.budget.value_or(each.tune->goal.budget), job),
                   run.seed.value_or(0));
      }
    }
    if (where.slurm) own.jobs = static_cast<std::size_t>(where.slurm->jobs);
    for (std::size_t i = 0; i < own.jobs; ++i)
      runs.add(where, run, experiments, tuning_scheduler_for(own));
  }
  tune_result made = run_all(runs, all);
  made.experiments = std::move(experiments);
  return made;
}

tune_result resume_tuning(workspace& here, std::int64_t run, const tune_request& asked) {
  shared_database store(here.database_path());
  const std::vector<run_record> stored = store.with([&](connection& db) {
    const std::vector<search_record> searches = load_searches(db, run);
    if (searches.empty())
      throw input_error(fmt::format("run {0} is no search; use `gpusweep run --resume {0}`", run));
    return transformed(runs_of_job(db, searches.front().job),
                       [&](std::int64_t id) { return load_run(db, id, run_detail::everything); });
  });
  std::deque<target_searches> all(1);
  target_searches& own = all.front();
  own.target = stored.front().info.target;
  own.jobs = stored.size();
  for (const experiment_info& each : stored.front().experiments)
    own.experiments.push_back(restore_experiment(each, here.plugins()));
  own.histories = read_histories(own.experiments, store, asked);
  for (std::size_t i = 0; i < stored.front().searches.size(); ++i)
    restore_search(own, stored, i, asked);

  parallel_runs runs(here, store);
  for (const run_record& each : stored) {
    if (each.info.status != run_status::complete)
      runs.resume(here.settings().target_named(own.target), each, tuning_scheduler_for(own, &each));
  }
  return run_all(runs, all);
}

}  // namespace gpusweep
