#include "engine/nightly/nightly_runs.hpp"

#include <fmt/format.h>

#include "analysis/history/change_detector.hpp"
#include "analysis/history/history_line.hpp"
#include "analysis/judge/untraced.hpp"
#include "engine/nightly/night_causes.hpp"
#include "engine/nightly/night_losses.hpp"
#include "engine/nightly/night_newcomers.hpp"
#include "engine/nightly/night_staleness.hpp"
#include "engine/nightly/second_looks.hpp"
#include "engine/run/sequential_scheduler.hpp"
#include "store/deliveries.hpp"
#include "store/findings/finding_tables.hpp"
#include "store/reading/past_reader.hpp"
#include "store/reading/run_reader.hpp"

namespace gpusweep {
namespace {

// A suspect that stays in doubt gets up to this many times its usual rounds.
constexpr int confirmation_stretch = 2;
constexpr int stretch_for_rare_events = 5;

std::vector<run_info> line_up_to(connection& db, const run_record& tonight) {
  std::vector<run_info> runs = list_runs(db);
  runs.erase(std::ranges::find(runs, tonight.info.id, &run_info::id) + 1, runs.end());
  std::erase_if(runs, [&](const run_info& each) {
    return each.target != tonight.info.target || each.status != run_status::complete ||
           each.kind != run_kind::full;
  });
  std::set<std::string> commits;
  for (const run_info& each : runs) commits.insert(each.git_commit);
  const auto home = std::filesystem::absolute(tonight.experiments.at(0).path).parent_path();
  return line_up_to_last(std::move(runs),
                         tonight.info.git_commit.empty()
                             ? git_ancestry()
                             : ancestry_of(home, tonight.info.git_commit, commits));
}

// Some cells on their way to a verdict.
struct watched_cells : second_look {
  explicit watched_cells(second_look look) : second_look(std::move(look)), detector(run, past) {}

  [[nodiscard]] std::vector<change_record> changes() const {
    std::vector<change_record> all = detector.conclude(repeat ? &*repeat : nullptr);
    for (change_record& each : all) {
      const auto remark = remarks.find({each.experiment, each.cell});
      if (remark != remarks.end()) each.note += "; " + remark->second;
    }
    return all;
  }

  change_detector detector;
  std::optional<run_record> repeat;
};

// One complete run. The reader asks the database only while nothing is being measured.
struct watched_run {
  watched_run(connection& db, run_record run)
      : reader(db, line_up_to(db, run)), whole({std::move(run), past_of(reader), {}}) {}

  past_reader reader;
  watched_cells whole;
  std::optional<watched_cells> recovered;
  std::optional<watched_cells> winners;
};

// They are sampled as they were in the night's run.
std::vector<experiment> suspects_of(const watched_cells& watched,
                                    std::vector<experiment> experiments) {
  const auto suspects = watched.detector.suspects();
  std::erase_if(experiments, [&](experiment& each) {
    std::erase_if(each.cells,
                  [&](const cell& one) { return !suspects.contains({each.info.name, one.key}); });
    return each.cells.empty();
  });
  for (experiment& each : experiments) {
    measure_settings& settings = each.info.measure;
    settings.sampling = watched.run.find_experiment(each.info.name)->measure.sampling;
    settings.rounds *= watched.detector.suspects_rare_event(each.info.name)
                           ? stretch_for_rare_events
                           : confirmation_stretch;
    each.claims.clear();
  }
  return experiments;
}

std::vector<question> questions_about(const watched_cells& watched,
                                      const std::vector<experiment>& suspects) {
  std::vector<question> all;
  for (const experiment& each : suspects) {
    const auto weigh = [&watched,
                        most = each.info.measure.rounds](std::span<const cell_record> cells) {
      return watched.detector.weigh(cells.front(), most);
    };
    for (std::size_t i = 0; i < each.cells.size(); ++i)
      all.push_back(
          {{all.size()}, weigh, watched.run.find_experiment(each.info.name)->measure.rounds});
  }
  return all;
}

void note_untraced(run_record& run, const std::vector<experiment>& experiments) {
  for (const experiment& each : experiments) {
    for (const cell_record& cell : run.cells) {
      if (cell.identity.experiment != each.info.name) continue;
      const metric* lacking = untraced_metric(*each.plugin, each.info.measure, cell);
      if (lacking == nullptr) continue;
      run.changes.push_back({each.info.name,
                             cell.identity.key,
                             lacking->name,
                             lacking->unit,
                             {},
                             {},
                             change_verdict::not_compared,
                             "its kernels couldn't be traced on this target"});
    }
  }
}

// Those that only the repeat of a failed cell has decided.
void take_claims(const run_record& recovered, run_record& into) {
  const auto name_of_claim = [](const claim_record& each) {
    return std::tie(each.experiment, each.cell, each.claim);
  };
  for (const claim_record& each : recovered.claims) {
    const auto undecided = std::ranges::find(into.claims, name_of_claim(each), name_of_claim);
    (undecided != into.claims.end() ? *undecided : into.claims.emplace_back()) = each;
  }
}

std::vector<change_record> changes_of(const watched_run& watched) {
  std::vector<change_record> all = watched.whole.changes();
  if (watched.recovered) std::ranges::move(watched.recovered->changes(), std::back_inserter(all));
  if (!watched.winners) return all;
  for (change_record& each : watched.winners->changes()) {
    if (each.verdict == change_verdict::unconfirmed) continue;
    // A search for the cause would measure the same cell at two commits, and blame the machine.
    if (each.verdict == change_verdict::regressed)
      each.behind = {change_cause::unknown, "", "`tune` has chosen another winner"};
    all.push_back(std::move(each));
  }
  return all;
}

// A changed sampling plan may hide a change, so it is listed on a quiet night too.
std::vector<environment_change> facts_to_list(const run_record& run,
                                              const std::vector<change_record>& changes,
                                              past_reader& reader) {
  std::vector<environment_change> all;
  if (!changes.empty()) {
    if (const run_record* before = reader.previous(changes.front().experiment))
      all = environment_changes(*before, run);
  }
  for (const experiment_info& each : run.experiments) {
    const run_record* before = reader.previous(each.name);
    const experiment_info* twin = before != nullptr ? before->find_experiment(each.name) : nullptr;
    if (twin == nullptr || !twin->measure.sampling.is_brief ||
        twin->measure.sampling == each.measure.sampling)
      continue;
    const std::string key = "sampling of " + each.name;
    if (std::ranges::count(all, key, &environment_change::key) == 0)
      all.push_back({key, twin->measure.sampling.text(), each.measure.sampling.text()});
  }
  return all;
}

class nightly_runs {
 public:
  nightly_runs(workspace& here, const run_options& options, std::vector<target> targets,
               std::vector<experiment> experiments, run_info run, night& tonight)
      : here_(&here),
        options_(options),
        targets_(std::move(targets)),
        experiments_(std::move(experiments)),
        run_(std::move(run)),
        tonight_(&tonight),
        store_(here.database_path()) {}

  void measure() {
    parallel_runs runs(*here_, store_, options_);
    for (const target& where : targets_) runs.add(where, run_, experiments_);
    for (const run_outcome& each : runs.run()) {
      note_trouble(each, "");
      if (!each.complete) continue;
      store_.with([&](connection& db) {
        watched_.emplace_back(db, load_run(db, each.id, run_detail::rounds));
      });
    }
    for (const target& where : targets_) note_silence(where.name);
  }

  void repeat_suspects() {
    repeat([](watched_run& each) { return &each.whole; });
    repeat([&](watched_run& each) -> watched_cells* {
      if (!each.whole.repeat) return nullptr;
      return &each.recovered.emplace(
          recovered_cells(each.whole.run, *each.whole.repeat, experiments_, each.reader));
    });
    repeat([&](watched_run& each) {
      return &each.winners.emplace(new_winners(each.whole.run.info.id, experiments_, each.reader));
    });
  }

  void conclude() {
    std::set<std::string> seen;  // a target may have several runs
    for (watched_run& each : watched_) {
      const run_record& run = each.whole.run;
      judged_run judged{run, {}};
      judged.run.changes = changes_of(each);
      if (each.whole.repeat) {
        confirm_by_commit(*here_, store_, target_of(run), experiments_, judged.run,
                          each.whole.detector.slow_again(*each.whole.repeat));
      }
      if (each.recovered) take_claims(each.recovered->run, judged.run);
      note_untraced(judged.run, experiments_);
      if (seen.insert(run.info.target).second) {
        std::ranges::move(removed_cells(experiments_, run.info.target, each.reader),
                          std::back_inserter(judged.run.changes));
      }
      std::vector<figure_name> newcomers = each.whole.detector.newcomers();
      if (each.recovered)
        std::ranges::copy(each.recovered->detector.newcomers(), std::back_inserter(newcomers));
      judge_newcomers(*here_, store_, target_of(run), experiments_, each.reader, newcomers, judged);
      const std::string cause =
          find_stale_cells(*here_, target_of(run), experiments_, each.reader, judged.run);
      if (!cause.empty())
        tonight_->troubles.push_back(
            {run.info.target, "while its programs were observed: " + cause});
      store_.with([&](connection& db) {
        db.write([&] {
          add_changes(db, run.info.id, judged.run.changes);
          mark_judged(db, run.info.id);
          if (std::ranges::any_of(judged.run.changes, is_news, &change_record::verdict))
            owe_findings_of(db, run.info.id);
        });
      });
      judged.environment = facts_to_list(run, judged.run.changes, each.reader);
      tonight_->runs.push_back(std::move(judged));
    }
  }

  // The findings are stored by now. If the job is killed here, the next one seeks their causes.
  void attribute() {
    const auto seek = [&](run_record& run, sought_for when) {
      find_causes(*here_, store_, target_of(run), experiments_, run, when);
      store_.with([&](connection& db) {
        db.write([&] {
          add_changes(db, run.info.id, run.changes);
          add_acceptances(db, run.info.id, run.acceptances);
        });
      });
    };
    for (judged_run& each : tonight_->runs) seek(each.run, sought_for::tonight);
    for (run_record& each : tonight_->undelivered) {
      if (std::ranges::count(targets_, each.info.target, &target::name) == 0) continue;
      // All its changes are stored again, and not just the news.
      each = store_.load(each.info.id, run_detail::summaries);
      seek(each, sought_for::earlier_night);
      std::erase_if(each.changes, [](const change_record& one) { return !is_news(one.verdict); });
    }
  }

 private:
  [[nodiscard]] target target_of(const run_record& run) const {
    return on_node_of(*std::ranges::find(targets_, run.info.target, &target::name),
                      run.environment);
  }

  // `cells_of` may give null.
  void repeat(const std::function<watched_cells*(watched_run&)>& cells_of) {
    run_info run = run_;
    run.kind = run_kind::confirmation;
    run.label.clear();
    run.seed = run.seed.value_or(0) + ++repeats_;  // another order of the cells
    parallel_runs repeats(*here_, store_, options_);
    std::vector<watched_cells*> repeated;
    for (watched_run& each : watched_) {
      watched_cells* const found = cells_of(each);
      if (found == nullptr) continue;
      watched_cells& cells = *found;
      const std::vector<experiment> suspects = suspects_of(cells, experiments_);
      if (suspects.empty()) continue;
      repeats.add(target_of(each.whole.run), run, suspects,
                  sequential_scheduler_for(questions_about(cells, suspects)));
      repeated.push_back(&cells);
    }
    const std::vector<run_outcome> outcomes = repeats.run();
    for (std::size_t i = 0; i < outcomes.size(); ++i) {
      note_trouble(outcomes[i], "while its suspects were repeated: ");
      if (!outcomes[i].complete) continue;
      run_record again = store_.load(outcomes[i].id);
      const run_info& first = repeated[i]->run.info;
      if (again.info.hardware == first.hardware && again.info.power_mode == first.power_mode)
        repeated[i]->repeat = std::move(again);
    }
  }

  void note_trouble(const run_outcome& outcome, const std::string& when) {
    if (outcome.trouble.empty()) return;
    const std::string advice =
        fmt::format("; `gpusweep run --resume {}` finishes its run", outcome.id);
    tonight_->troubles.push_back(
        {outcome.target,
         when + outcome.trouble + (outcome.complete || !when.empty() ? "" : advice)});
  }

  // A run in which every cell is unsupported is complete, and would otherwise pass for a quiet one.
  void note_silence(const std::string& name) {
    const cell_record* example = nullptr;
    for (const watched_run& each : watched_) {
      if (each.whole.run.info.target != name) continue;
      for (const cell_record& cell : each.whole.run.cells) {
        if (cell.status != cell_status::unsupported) return;
        example = &cell;
      }
    }
    if (example != nullptr)
      tonight_->troubles.push_back({name, "every cell is unsupported there: " + example->detail});
  }

  workspace* here_;
  run_options options_;
  std::vector<target> targets_;
  std::vector<experiment> experiments_;
  run_info run_;
  night* tonight_;
  shared_database store_;
  std::deque<watched_run> watched_;
  int repeats_ = 0;
};

}  // namespace

void measure_and_judge(workspace& here, const run_options& options,
                       const std::vector<target>& targets,
                       const std::vector<experiment>& experiments, const run_info& run,
                       night& tonight) {
  nightly_runs work(here, options, targets, experiments, run, tonight);
  work.measure();
  work.repeat_suspects();
  work.conclude();
  work.attribute();
}

}  // namespace gpusweep
