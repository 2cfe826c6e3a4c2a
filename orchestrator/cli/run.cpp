#include <fmt/format.h>
#include <algorithm>
#include <iostream>
#include <random>

#include "cli/experiment_options.hpp"
#include "cli/measurement.hpp"
#include "report/run_report.hpp"
#include "runner/git.hpp"
#include "runner/interrupt.hpp"
#include "store/database.hpp"
#include "store/run_reader.hpp"

namespace gpusweep {
namespace {

constexpr std::int64_t largest_seed = (std::int64_t{1} << 53U) - 1;

exit_status show_runs(context& shared, const std::vector<std::int64_t>& ids) {
  connection db = open_existing(shared.database_path());
  std::vector<run_record> runs;
  runs.reserve(ids.size());
  for (const std::int64_t id : ids) runs.push_back(load_run(db, id, run_detail::summaries));
  print_runs(std::cout, runs, shared.style());
  return std::ranges::any_of(runs, &run_record::has_findings) ? exit_status::finding
                                                              : exit_status::ok;
}

run_info describe_new_run(const arguments& given, const std::vector<experiment>& experiments) {
  run_info run;
  run.label = given.one("--label");
  if (given.has("--label")) check_label(run.label);
  run.kind = given.has("--set") || given.has("--only") ? run_kind::partial : run_kind::full;
  run.seed = given.integer("--seed", 0, largest_seed).value_or(std::random_device()());
  std::vector<std::filesystem::path> files;
  files.reserve(experiments.size());
  for (const experiment& each : experiments) files.emplace_back(each.info.path);
  if (const auto git = read_git_state(files)) {
    run.git_commit = git->commit;
    run.git_dirty = git->dirty;
  }
  return run;
}

std::vector<target> chosen_targets(context& shared, const arguments& given) {
  std::vector<target> targets;
  for (const std::string& name : given.all("--target")) {
    target next = shared.settings().target_named(name);
    if (std::ranges::find(targets, next.name, &target::name) == targets.end()) {
      targets.push_back(std::move(next));
    }
  }
  if (targets.empty()) targets.push_back(shared.settings().target_named("local"));
  return targets;
}

exit_status start(context& shared, const arguments& given) {
  std::vector<experiment> experiments = chosen_experiments(shared, given);
  if (const auto rounds = given.integer("--rounds", 1, measure_settings::most_rounds)) {
    for (experiment& each : experiments) each.info.measure.rounds = static_cast<int>(*rounds);
  }
  const std::vector<target> targets = chosen_targets(shared, given);
  const run_info run = describe_new_run(given, experiments);

  // A target that can't be used costs only its own run.
  std::vector<std::int64_t> ids;
  for (const target& where : targets) {
    try {
      ids.push_back(measurement(shared, where, run, experiments).run_to_end());
    } catch (const environment_error& error) {
      inform(fmt::format("gpusweep: {}", error.what()));
    }
  }
  const exit_status status = ids.empty() ? exit_status::environment : show_runs(shared, ids);
  return ids.size() < targets.size() ? exit_status::environment : status;
}

// The stored run decides what is measured. Repeating the original command line is harmless, but
// anything that asks for something else must not be silently ignored.
void refuse_changes(context& shared, const arguments& given, const run_record& stored) {
  for (const char* name : {"--set", "--only", "--label", "--rounds", "--seed"}) {
    if (given.has(name)) {
      throw input_error(
          fmt::format("--resume continues a run as it was started, so it takes no {}", name));
    }
  }
  if (given.has("--target") && (given.all("--target").size() > 1 ||
                                chosen_targets(shared, given).front().name != stored.info.target)) {
    throw input_error(fmt::format("run {} is of target {}", stored.info.id, stored.info.target));
  }
  if (!given.has("PATH")) return;
  for (const experiment& each : chosen_experiments(shared, given)) {
    const experiment_info* original = stored.find_experiment(each.info.name);
    if (original == nullptr || !original->text || *original->text != *each.info.text) {
      throw input_error(
          fmt::format("{}: run {} didn't begin with this file; leave it out, since the "
                      "run keeps its own copy",
                      each.where, stored.info.id));
    }
  }
}

exit_status resume(context& shared, const arguments& given) {
  run_record stored;
  {
    connection db = open_existing(shared.database_path());
    const std::int64_t id = resolve_run(db, given.one("--resume"), latest_means::unfinished);
    stored = load_run(db, id, run_detail::summaries);
  }
  refuse_changes(shared, given, stored);
  const std::int64_t id = stored.info.id;
  if (stored.info.status == run_status::complete) {
    inform(fmt::format("run {} is already complete", id));
  } else {
    target where = shared.settings().target_named(stored.info.target);
    measurement(shared, std::move(where), std::move(stored)).run_to_end();
  }
  return show_runs(shared, {id});
}

}  // namespace

command run_command() {
  std::vector<option> options = experiment_options();
  options.insert(options.end(),
                 {{"--target", arity::many, "NAME",
                   "local (the default), cpu, or one of gpusweep.yaml's; repeats"},
                  {"--label", arity::one, "TEXT", "A name by which to refer to the run"},
                  {"--rounds", arity::one, "N", "Rounds, instead of each experiment's own number"},
                  {"--seed", arity::one, "N", "For the order of the cells (default: random)"},
                  {"--resume", arity::one, "RUN", "Finish an interrupted run"}});
  return {"run",
          "Measure experiments and store the results",
          {"run sweep.yaml --label before", "run sweep.yaml --target cpu --only kernel=fma",
           "run --resume 12"},
          std::move(options),
          [](context& shared, const arguments& given) {
            defer_interrupts();
            return given.has("--resume") ? resume(shared, given) : start(shared, given);
          }};
}

}  // namespace gpusweep
