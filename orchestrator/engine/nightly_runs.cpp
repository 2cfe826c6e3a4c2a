#include "engine/nightly_runs.hpp"

#include <fmt/format.h>

#include "analysis/change_detector.hpp"
#include "analysis/history_line.hpp"
#include "analysis/untraced.hpp"
#include "engine/night_causes.hpp"
#include "engine/night_losses.hpp"
#include "engine/night_newcomers.hpp"
#include "engine/second_looks.hpp"
#include "engine/sequential_scheduler.hpp"
#include "store/deliveries.hpp"
#include "store/past_reader.hpp"
#include "store/run_reader.hpp"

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
struct watched_cells {
  explicit watched_cells(second_look look)
      : run(std::move(look.run)),
        past(std::move(look.past)),
        remarks(std::move(look.remarks)),
        detector(run, past) {}

  [[nodiscard]] std::vector<change_record> changes() const {
    std::vector<change_record> all = detector.conclude(repeat ? &*repeat : nullptr);
    for (change_record& each : all) {
      const auto remark = remarks.find({each.experiment, each.cell});
      if (remark != remarks.end()) each.note += "; " + remark->second;
    }
    return all;
  }

  run_record run;
  past_source past;
  std::map<cell_name, std::string> remarks;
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

// The workers that had a cell with several streams tonight.
std::set<std::string> workers_with_streams(const run_record& run,
                                           const std::vector<experiment>& experiments) {
  const cell_index measured(&run);
  std::set<std::string> workers;
  for (const experiment& each : experiments) {
    for (const cell& one : each.cells) {
      const cell_record* found =
          measured.find_cell({each.info.name, each.info.plugin, one.key, "", ""});
      if (found != nullptr && found->status == cell_status::ok &&
          !has_one_stream(*each.plugin, one))
        workers.insert(worker_key(*each.plugin, one));
    }
  }
  return workers;
}

// They are sampled as they were in the night's run.
std::vector<experiment> suspects_of(const watched_cells& watched, const run_record& tonight,
                                    std::vector<experiment> experiments) {
  const auto suspects = watched.detector.suspects();
  const std::set<std::string> with_streams = workers_with_streams(tonight, experiments);
  std::erase_if(experiments, [&](experiment& each) {
    std::erase_if(each.cells,
                  [&](const cell& one) { return !suspects.contains({each.info.name, one.key}); });
    return each.cells.empty();
  });
  for (experiment& each : experiments) {
    measure_settings& settings = each.info.measure;
    settings.sample_like(watched.run.find_experiment(each.info.name)->measure);
    settings.rounds *= watched.detector.suspects_rare_event(each.info.name)
                           ? stretch_for_rare_events
                           : confirmation_stretch;
    if (settings.plan) {
      settings.plan->allows_one_stream = std::ranges::none_of(each.cells, [&](const cell& one) {
        return with_streams.contains(worker_key(*each.plugin, one));
      });
    }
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

const target& target_of(const std::vector<target>& targets, const run_record& run) {
  return *std::ranges::find(targets, run.info.target, &target::name);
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

class nightly_runs {
 public:
  nightly_runs(workspace& here, const run_options& options, night& tonight)
      : here_(&here), options_(options), tonight_(&tonight), store_(here.database_path()) {}

  void measure(const std::vector<target>& targets, const std::vector<experiment>& experiments,
               const run_info& run) {
    parallel_runs runs(*here_, store_, options_);
    for (const target& where : targets) runs.add(where, run, experiments);
    for (const run_outcome& each : runs.run()) {
      note_trouble(each, "");
      if (!each.complete) continue;
      store_.with([&](connection& db) {
        watched_.emplace_back(db, load_run(db, each.id, run_detail::rounds));
      });
    }
    for (const target& where : targets) note_silence(where.name);
  }

  void repeat_suspects(const std::vector<target>& targets,
                       const std::vector<experiment>& experiments, const run_info& run) {
    repeat(targets, experiments, run, [](watched_run& each) { return &each.whole; });
    repeat(targets, experiments, run, [&](watched_run& each) -> watched_cells* {
      if (!each.whole.repeat) return nullptr;
      return &each.recovered.emplace(
          recovered_cells(each.whole.run, *each.whole.repeat, experiments, each.reader));
    });
    repeat(targets, experiments, run, [&](watched_run& each) {
      return &each.winners.emplace(new_winners(each.whole.run.info.id, experiments, each.reader));
    });
  }

  void conclude(const std::vector<target>& targets, const std::vector<experiment>& experiments) {
    std::set<std::string> seen;  // a target may have several runs
    for (watched_run& each : watched_) {
      const run_record& run = each.whole.run;
      judged_run judged{run, {}};
      judged.run.changes = changes_of(each);
      if (each.recovered) take_claims(each.recovered->run, judged.run);
      note_untraced(judged.run, experiments);
      if (seen.insert(run.info.target).second) {
        std::ranges::move(removed_cells(experiments, run.info.target, each.reader),
                          std::back_inserter(judged.run.changes));
      }
      std::vector<figure_name> newcomers = each.whole.detector.newcomers();
      if (each.recovered)
        std::ranges::copy(each.recovered->detector.newcomers(), std::back_inserter(newcomers));
      judge_newcomers(*here_, store_, on_node_of(target_of(targets, run), run.environment),
                      experiments, each.reader, newcomers, judged);
      store_.with([&](connection& db) {
        db.write([&] {
          add_changes(db, run.info.id, judged.run.changes);
          mark_judged(db, run.info.id);
          if (std::ranges::any_of(judged.run.changes, is_news, &change_record::verdict))
            owe_findings_of(db, run.info.id);
        });
      });
      if (!judged.run.changes.empty()) {
        const run_record* before = each.reader.previous(judged.run.changes.front().experiment);
        if (before != nullptr) judged.environment = environment_changes(*before, run);
      }
      tonight_->runs.push_back(std::move(judged));
    }
  }

  // The findings are stored by now. If the job is killed here, the next one seeks their causes.
  void attribute(const std::vector<target>& targets, const std::vector<experiment>& experiments) {
    const auto seek = [&](run_record& run, sought_for when) {
      find_causes(*here_, store_, target_of(targets, run), experiments, run, when);
      store_.with([&](connection& db) { add_changes(db, run.info.id, run.changes); });
    };
    for (judged_run& each : tonight_->runs) seek(each.run, sought_for::tonight);
    for (run_record& each : tonight_->undelivered) {
      if (std::ranges::count(targets, each.info.target, &target::name) > 0)
        seek(each, sought_for::earlier_night);
    }
  }

 private:
  // `cells_of` may give null.
  void repeat(const std::vector<target>& targets, const std::vector<experiment>& experiments,
              run_info run, const std::function<watched_cells*(watched_run&)>& cells_of) {
    run.kind = run_kind::confirmation;
    run.label.clear();
    run.seed = run.seed.value_or(0) + ++repeats_;  // another order of the cells
    parallel_runs repeats(*here_, store_, options_);
    std::vector<watched_cells*> repeated;
    for (watched_run& each : watched_) {
      watched_cells* const found = cells_of(each);
      if (found == nullptr) continue;
      watched_cells& cells = *found;
      const run_record& first = each.whole.run;
      const std::vector<experiment> suspects = suspects_of(cells, first, experiments);
      if (suspects.empty()) continue;
      target where = on_node_of(target_of(targets, first), first.environment);
      if (where.slurm) where.slurm->jobs = 1;
      repeats.add(where, run, suspects, sequential_scheduler_for(questions_about(cells, suspects)));
      repeated.push_back(&cells);
    }
    const std::vector<run_outcome> outcomes = repeats.run();
    for (std::size_t i = 0; i < outcomes.size(); ++i) {
      note_trouble(outcomes[i], "while its suspects were repeated: ");
      if (!outcomes[i].complete) continue;
      run_record again = store_.with(
          [&](connection& db) { return load_run(db, outcomes[i].id, run_detail::rounds); });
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
  nightly_runs work(here, options, tonight);
  work.measure(targets, experiments, run);
  work.repeat_suspects(targets, experiments, run);
  work.conclude(targets, experiments);
  work.attribute(targets, experiments);
}

}  // namespace gpusweep
