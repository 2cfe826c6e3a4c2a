#include <fmt/format.h>
#include <iostream>

#include "base/system/interrupt.hpp"
#include "base/utc.hpp"
#include "cli/comparison_options.hpp"
#include "cli/experiment_options.hpp"
#include "engine/compare/against_job.hpp"
#include "engine/run/sweep.hpp"
#include "report/commands/explanation_report.hpp"
#include "report/commands/run_report.hpp"
#include "report/junit.hpp"

namespace gpusweep {
namespace {

sweep_result start(workspace& here, const arguments& given) {
  std::vector<experiment> experiments = experiments_to_measure(here, given);
  if (const auto rounds = given.integer("--rounds", 1, measure_settings::most_rounds)) {
    for (experiment& each : experiments) each.info.measure.rounds = static_cast<int>(*rounds);
  }
  run_info run = chosen_run(here, experiments, given);
  if (given.has("--set") || given.has("--only")) run.kind = run_kind::partial;
  return sweep(here, chosen_targets(here, given), experiments, run);
}

// The stored run decides what is measured.
sweep_result resume(workspace& here, const arguments& given) {
  refuse_beside(given, "--resume continues a run as it was started, so it",
                {"--set", "--only", "--label", "--rounds", "--seed"});
  run_record stored = run_to_resume(here, given);
  if (stored.info.status == run_status::complete)
    inform(fmt::format("run {} is already complete", stored.info.id));
  return resume_sweep(here, std::move(stored));
}

exit_status measure_against(workspace& here, const arguments& given) {
  if (given.has("--resume")) throw input_error("--against starts anew, so it takes no --resume");
  comparison_settings settings = comparison_settings_from(given);
  settings.measures_all = given.has("--all");
  settings.seed = chosen_seed(given);
  settings.label = chosen_label(given);
  settings.allows_one_sided = given.has("--allow-one-sided");
  asked_experiments asked = experiments_to_compare(here, given);
  const std::string started_at = utc_now();
  const against_result found =
      judge_against(here, asked, given.one("--against"), chosen_targets(here, given), settings);
  print_judgement(std::cout, found.sections, found.notes, given.has("--all"), given.style());
  if (given.has("--junit"))
    write_whole(given.one("--junit"), junit_xml(found.sections, found.troubles, started_at));
  return found.status();
}

exit_status measure(workspace& here, const arguments& given) {
  defer_interrupts();
  if (given.has("--against")) return measure_against(here, given);
  for (const char* name :
       {"--all", "--allow-one-sided", "--allow-output-change", "--margin", "--junit"}) {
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
                 {targets_option(),
                  {"--label", arity::one, "TEXT", "A name by which to refer to the run"},
                  {"--rounds", arity::one, "N", "Rounds, instead of each experiment's own number"},
                  {"--seed", arity::one, "N", "For the order of the cells (default: random)"},
                  {"--resume", arity::one, "RUN", "Finish an interrupted run"},
                  {"--against", arity::one, "REV",
                   "Judge the working tree against a git revision; exits 1 on a regression"},
                  {"--all", arity::flag, "",
                   "With --against: measure unchanged cells too, and show every row"},
                  {"--allow-one-sided", arity::flag, "",
                   "With --against: pass the cells and figures that only one side has"},
                  output_change_option(),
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
