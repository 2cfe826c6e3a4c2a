#include <fmt/format.h>
#include <iostream>

#include "base/interrupt.hpp"
#include "base/utc.hpp"
#include "cli/comparison_options.hpp"
#include "cli/experiment_options.hpp"
#include "engine/against_job.hpp"
#include "engine/sweep.hpp"
#include "report/explanation_report.hpp"
#include "report/junit.hpp"
#include "report/run_report.hpp"
#include "store/run_reader.hpp"

namespace gpusweep {
namespace {

constexpr std::int64_t largest_seed = (std::int64_t{1} << 53U) - 1;

std::vector<target> chosen_targets(workspace& here, const arguments& given) {
  return here.settings().targets_named(given.has("--target") ? given.all("--target")
                                                             : std::vector<std::string>{"local"});
}

sweep_result start(workspace& here, const arguments& given) {
  std::vector<experiment> experiments = chosen_experiments(here, given);
  if (const auto rounds = given.integer("--rounds", 1, measure_settings::most_rounds)) {
    for (experiment& each : experiments) each.info.measure.rounds = static_cast<int>(*rounds);
  }
  run_info run = new_run(experiments);
  run.label = given.one("--label");
  if (given.has("--label")) check_label(run.label);
  if (given.has("--set") || given.has("--only")) run.kind = run_kind::partial;
  if (const auto seed = given.integer("--seed", 0, largest_seed)) run.seed = seed;

  return sweep(here, chosen_targets(here, given), experiments, run);
}

// The stored run decides what is measured. Repeating the original command line is harmless, but
// anything that asks for something else must not be silently ignored.
void refuse_changes(workspace& here, const arguments& given, const run_record& stored) {
  for (const char* name : {"--set", "--only", "--label", "--rounds", "--seed"}) {
    if (given.has(name)) {
      throw input_error(
          fmt::format("--resume continues a run as it was started, so it takes no {}", name));
    }
  }
  if (given.has("--target") && (given.all("--target").size() > 1 ||
                                chosen_targets(here, given).front().name != stored.info.target)) {
    throw input_error(fmt::format("run {} is of target {}", stored.info.id, stored.info.target));
  }
  if (!given.has("PATH")) return;
  for (const experiment& each : chosen_experiments(here, given)) {
    const experiment_info* original = stored.find_experiment(each.info.name);
    if (original == nullptr || !original->text || *original->text != *each.info.text) {
      throw input_error(
          fmt::format("{}: run {} didn't begin with this file; leave it out, since the "
                      "run keeps its own copy",
                      each.where, stored.info.id));
    }
  }
}

sweep_result resume(workspace& here, const arguments& given) {
  run_record stored;
  {
    connection db = open_existing(here.database_path());
    const std::int64_t id = resolve_run(db, given.one("--resume"), latest_means::unfinished);
    stored = load_run(db, id, run_detail::summaries);
  }
  refuse_changes(here, given, stored);
  if (stored.info.status == run_status::complete)
    inform(fmt::format("run {} is already complete", stored.info.id));
  return resume_sweep(here, std::move(stored));
}

exit_status measure_against(workspace& here, const arguments& given) {
  if (given.has("--resume")) throw input_error("--against starts anew, so it takes no --resume");
  comparison_settings settings = comparison_settings_from(given);
  settings.measures_all = given.has("--all");
  settings.seed = given.integer("--seed", 0, largest_seed);
  settings.label = given.one("--label");
  if (given.has("--label")) check_label(settings.label);
  versions sources = chosen_versions(here, given);
  const std::string started_at = utc_now();
  const against_result found =
      judge_against(here, sources, given.one("--against"), chosen_targets(here, given), settings);
  if (!found.sections.empty())
    print_judgement(std::cout, found.base, found.sections, given.has("--all"), given.style());
  if (given.has("--junit"))
    write_whole(given.one("--junit"), junit_xml(found.sections, found.troubles, started_at));
  return found.status();
}

exit_status measure(workspace& here, const arguments& given) {
  defer_interrupts();
  if (given.has("--against")) return measure_against(here, given);
  for (const char* name : {"--all", "--margin", "--junit"}) {
    if (given.has(name)) throw input_error(fmt::format("{} goes only with --against", name));
  }
  const auto [runs, status] = given.has("--resume") ? resume(here, given) : start(here, given);
  if (!runs.empty()) print_runs(std::cout, runs, given.style());
  for (const run_record& each : runs) {
    if (is_for_people(given.style()))
      print_top_findings(std::cout, each.info, explain(each, here.manifests()), given.style());
  }
  return status;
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
                  {"--resume", arity::one, "RUN", "Finish an interrupted run"},
                  {"--against", arity::one, "REV",
                   "Judge the working tree against a git revision; exits 1 on a regression"},
                  {"--all", arity::flag, "",
                   "With --against: measure unchanged cells too, and show every row"},
                  margin_option(),
                  {"--junit", arity::one, "FILE", "With --against: also write JUnit XML"}});
  return {"run",
          "Measure experiments and store the results",
          {"run sweep.yaml --label before", "run sweep.yaml --target cpu --only kernel=fma",
           "run --resume 12", "run --against main --format markdown"},
          std::move(options),
          measure};
}

}  // namespace gpusweep
