#include <fmt/format.h>
#include <iostream>
#include <random>

#include "base/system/files.hpp"
#include "base/system/interrupt.hpp"
#include "cli/experiment_options.hpp"
#include "engine/tune/replay.hpp"
#include "engine/tune/stored_winners.hpp"
#include "engine/tune/tune_job.hpp"
#include "experiment/selection.hpp"
#include "report/commands/winners_report.hpp"
#include "store/searches.hpp"

namespace gpusweep {
namespace {

exit_status replay_run(workspace& here, const arguments& given) {
  refuse_beside(given, "--replay", {"PATH", "--only", "--target", "--label", "--resume", "--emit"});
  const tuning_budget budget =
      given.parsed("--budget", tuning_budget::parse).value_or(tuning_budget());
  if (budget.time.count() > 0) throw input_error("--budget: a replay takes a number of cells");
  connection db = open_existing(here.database_path());
  const replay_request asked{
      resolve_run(db, given.one("--replay")),
      given.one("--experiment"),
      given.one("--metric"),
      budget.cells,
      static_cast<std::uint64_t>(chosen_seed(given).value_or(std::random_device()())),
      given.has("--cold")};
  print_table(std::cout, replay(db, asked), given.style());
  return exit_status::ok;
}

auto writer_for(const std::filesystem::path& file) {
  const std::string extension = lower(file.extension().string());
  if (extension == ".json") return &winners_json;
  for (const char* each : {".h", ".hh", ".hpp", ".hxx", ".cuh"}) {
    if (extension == each) return &winners_header;
  }
  throw input_error(
      fmt::format("--emit: {} ends in none of .h, .hpp, .cuh and .json", file.string()));
}

// Of all targets, and of all experiments unless some were just tuned.
void emit(workspace& here, const arguments& given, const tune_result& found) {
  const std::string file = given.one("--emit");
  connection db = open_existing(here.database_path());
  const std::filesystem::path home =
      found.experiments.empty()
          ? std::filesystem::current_path()
          : std::filesystem::absolute(found.experiments.front().info.path).parent_path();
  std::vector<winner> all = load_winners(db, checked_out_at(home));
  std::erase_if(all, [&](const winner& each) {
    const auto is_of_it = [&](const auto& one) {
      return one.second.experiment == each.search.experiment;
    };
    return !found.searches.empty() && std::ranges::none_of(found.searches, is_of_it);
  });
  const std::size_t refuted = std::erase_if(all, [&](const winner& each) {
    const std::optional<std::int64_t> run = run_that_refutes(db, each);
    if (run) {
      inform(fmt::format("warning: {} on {}: the winner {} didn't hold in run {}, and is left out",
                         each.search.experiment, each.target, each.search.cell, *run));
    }
    return run.has_value();
  });
  if (all.empty()) {
    throw input_error(
        fmt::format("--emit: there are no winners {}; `gpusweep tune PATH` seeks them",
                    refuted > 0 ? "that still hold" : "yet"));
  }
  all = allowed_winners(here, std::move(all), found.experiments, given.has("--unchecked"));
  if (all.empty()) {
    throw input_error(
        "--emit: today's files allow none of the stored winners; `gpusweep tune PATH` seeks new "
        "ones");
  }
  write_whole(file, writer_for(file)(all));
  inform(fmt::format("wrote {} to {}", counted(all.size(), "winner"), file));
}

tune_result start(workspace& here, const arguments& given, const tune_request& asked) {
  std::vector<experiment> experiments = named_experiments(here, given);
  const std::string first = experiments.front().where;
  std::erase_if(experiments, [](const experiment& each) { return !each.tune; });
  if (experiments.empty())
    throw input_error(first + ": there is nothing to tune; add `tune: {over: [AXIS, ...]}`");
  apply_only(experiments, given.all("--only"));
  const run_info run = chosen_run(here, experiments, given);
  return tune(here, chosen_targets(here, given), std::move(experiments), run, asked);
}

tune_result resume(workspace& here, const arguments& given, const tune_request& asked) {
  refuse_beside(given, "--resume continues a search as it was started, so it",
                {"--only", "--label"});
  return resume_tuning(here, run_to_resume(here, given).info.id, asked);
}

exit_status seek_winners(workspace& here, const arguments& given) {
  if (given.has("--unchecked") && !given.has("--emit"))
    throw input_error("--unchecked goes only with --emit");
  if (given.has("--replay")) return replay_run(here, given);
  refuse_beside(given, "without --replay, tune", {"--experiment", "--metric"});
  if (given.has("--emit")) writer_for(given.one("--emit"));
  if (given.has("--emit") && !given.has("PATH") && !given.has("--resume")) {
    refuse_beside(given, "without a PATH, --emit only writes the stored winners, so it",
                  {"--only", "--target", "--label", "--budget", "--seed", "--cold"});
    emit(here, given, {});
    return exit_status::ok;
  }
  defer_interrupts();
  const tune_request asked{given.parsed("--budget", tuning_budget::parse), given.has("--cold")};
  const tune_result found =
      given.has("--resume") ? resume(here, given, asked) : start(here, given, asked);
  print_winners(std::cout, found.searches, given.style());
  bool has_winner = false;
  for (const auto& [target, each] : found.searches) {
    has_winner = has_winner || each.stage == search_stage::won;
    if (each.stage == search_stage::lost && (each.cell.empty() || !is_for_people(given.style())))
      inform(fmt::format("{} on {} has no winner: {}", each.title(), target, each.note));
  }
  if (given.has("--emit") && has_winner && !found.was_interrupted) emit(here, given, found);
  return found.status();
}

}  // namespace

command tune_command() {
  return {
      "tune",
      "Seek the best settings for each target; exits 1 if a search has no winner",
      {"tune gemm.yaml --target orin --target tx2", "tune --emit tuned.hpp", "tune --resume 12",
       "tune --replay 3 --budget 100 --seed 1"},
      {path_option(),
       {"--only", arity::many, "K=V", "Seek only the winners that match; repeats, and takes V1,V2"},
       targets_option(),
       {"--budget", arity::one, "TIME|N", "For each winner, instead of the experiment's own"},
       {"--seed", arity::one, "N", "For the search's choices (default: random)"},
       {"--label", arity::one, "TEXT", "A name by which to refer to the run"},
       {"--cold", arity::flag, "", "Learn nothing from earlier runs"},
       {"--resume", arity::one, "RUN", "Finish an interrupted search"},
       {"--emit", arity::one, "FILE", "Write the winners as a C++ header or as JSON"},
       {"--unchecked", arity::flag, "", "With --emit: also the winners whose file isn't here"},
       {"--replay", arity::one, "RUN", "Search a stored run's cells, and measure nothing"},
       {"--experiment", arity::one, "NAME", "With --replay: which of the run's experiments"},
       {"--metric", arity::one, "NAME",
        "With --replay: the objective, if not the one that decides"}},
      seek_winners};
}

}  // namespace gpusweep
