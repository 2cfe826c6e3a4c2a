#include "engine/active_run.hpp"

#include <fmt/format.h>
#include <utility>

#include "analysis/sensor_facts.hpp"
#include "base/utc.hpp"
#include "base/uuid.hpp"
#include "protocol/worker.hpp"
#include "store/run_reader.hpp"
#include "store/searches.hpp"
#include "version.hpp"

namespace gpusweep {
namespace {

constexpr int most_failed_trials_told = 3;

}  // namespace

active_run::active_run(shared_database& store, progress_bar& progress, target where, run_info run,
                       const std::vector<experiment>& experiments,
                       const scheduler_maker& make_scheduler)
    : store_(&store),
      progress_(&progress),
      target_(std::move(where)),
      scheduler_(make_scheduler(run)) {
  run_.info = std::move(run);
  run_.info.uuid = random_uuid();
  run_.info.target = target_.name;
  run_.environment["gpusweep"] = GPUSWEEP_VERSION;
  run_.experiments.reserve(experiments.size());  // cells point into it
  for (const experiment& each : experiments) {
    experiment_info& info = run_.experiments.emplace_back(each.info);
    info.measure.settle_plan(!each.claims.empty());
    use_plugin(each.plugin);
    if (!each.claims.empty()) claims_.add(each);
    for (const cell& one : each.cells)
      cells_.push_back({each.plugin, &info, one, info.measure.rounds});
  }
  store_plan();
  progress.expect(rounds_left());
}

active_run::active_run(shared_database& store, progress_bar& progress, target where,
                       run_record stored, const plugin_catalog& plugins,
                       const scheduler_maker& make_scheduler)
    : store_(&store),
      progress_(&progress),
      target_(on_node_of(std::move(where), stored.environment)),
      run_(std::move(stored)),
      scheduler_(make_scheduler(run_.info)),
      is_resumed_(true) {
  std::map<std::string, manifest_ptr> manifests;
  for (experiment_info& info : run_.experiments) {
    manifests[info.name] = plugins.named(info.plugin);
    if (!info.text) continue;
    experiment restored = restore_experiment(info, plugins);
    manifests[info.name] = restored.plugin;
    info.measure.settle_plan(!restored.claims.empty());
    if (run_.info.kind <= run_kind::partial) claims_.add(std::move(restored));
  }
  for (const experiment_info& info : run_.experiments) {
    const manifest_ptr& plugin = manifests.at(info.name);
    if (plugin->method != info.method) {
      throw input_error(
          fmt::format("run {} began with method {} of the plugin {}, which now has "
                      "method {}; start a new run",
                      run_.info.id, info.method, info.plugin, plugin->method));
    }
    use_plugin(plugin);
  }
  for (const cell_record& each : run_.cells) {
    const experiment_info& info = *run_.find_experiment(each.identity.experiment);
    const manifest_ptr& plugin = manifests.at(info.name);
    cells_.push_back({plugin, &info, parse_cell(*plugin, each.identity.settings),
                      info.measure.rounds, each.status, each.rounds_done});
  }
  open_run();
  progress.expect(rounds_left());
}

void active_run::use_plugin(const manifest_ptr& plugin) {
  if (std::ranges::count(plugins_, plugin->name, &manifest::name) == 0) plugins_.push_back(plugin);
}

std::size_t active_run::rounds_left() const {
  std::size_t rounds = outlook_.rounds;
  for (const run_cell& each : cells_) rounds += static_cast<std::size_t>(each.rounds_left());
  return rounds;
}

void active_run::say(const std::string& message) {
  progress_->say(fmt::format("{}: {}", target_.name, message));
}

void active_run::open_run() {
  if (writer_) return;
  if (run_.info.id != 0) {
    writer_ = store_->with([&](connection& db) { return run_writer::resume(db, run_.info); });
    return;
  }
  run_.info.started_at = utc_now();
  writer_ = store_->with([&](connection& db) { return run_writer::create(db, run_); });
  const std::string work = run_.searches.empty()
                               ? counted(cells_.size(), "cell")
                               : "a search for " + counted(run_.searches.size(), "winner");
  progress_->say(
      fmt::format("run {}: {} on {}, into {}", id(), work, target_.name, store_->path().string()));
}

void active_run::run_to_end(const installation& programs, std::optional<deadline> wait_limit) {
  std::optional<target_connection> connected;
  try {
    connected.emplace(target_, programs,
                      wait_policy{wait_limit, std::bind_front(&active_run::say, this),
                                  [&] { return scheduler_->has_nothing_left(); }},
                      std::bind_front(&active_run::on_device, this));
  } catch (const needless_wait&) {
    if (writer_) complete();
    return;
  }
  note_hazards(connected->hazards());
  for (const manifest_ptr& each : plugins_) connected->can_load(*each);
  if (std::exchange(is_resumed_, false)) finish_interrupted_batch(*connected);
  for (batch due = next_batch(); !due.empty(); due = next_batch()) take_batch(*connected, due);
  complete();
  connected->close();
}

void active_run::finish_interrupted_batch(target_connection& connected) {
  scheduler_->resume(cells_);
  const auto stored =
      store_->with([&](connection& /*turn*/) { return writer_->load_owed_passes(); });
  batch due;
  for (std::size_t i = 0; i < cells_.size(); ++i) {
    passes_.restore(i, cells_[i], stored.at(i));
    if (passes_.owes(i)) due.push_back(i);
  }
  note_streams_of(due);
  take_passes(connected, due);
}

void active_run::note_streams_of(const batch& due) {
  batch_has_one_stream_ = std::ranges::all_of(due, [&](std::size_t i) {
    return cells_[i].experiment->measure.plan.value_or(sampling_plan()).allows_one_stream &&
           has_one_stream(*cells_[i].plugin, cells_[i].which);
  });
}

void active_run::take_batch(target_connection& connected, const batch& due) {
  const bool are_trials = cells_[due.front()].is_trial;
  if (!are_trials) connected.retire_worker();
  note_streams_of(due);
  std::vector<cell_request> newcomers;
  for (const std::size_t index : due) {
    if (cells_[index].rounds_done == 0) newcomers.push_back(request_for(index, 1));
  }
  connected.build_ahead(newcomers, are_trials);
  const int workers = workers_ahead(due);
  for (const std::size_t index : due) take_round(connected, index, workers);
  for (const std::size_t index : due) compare_outputs(connected, index);
  take_passes(connected, due);
}

void active_run::take_passes(target_connection& connected, const batch& due) {
  for (const pass& each : all_passes) {
    batch wanting = due;
    std::erase_if(wanting, [&](std::size_t index) { return !passes_.owes(index, each); });
    for (const std::size_t index : wanting) {
      if (passes_.is_due(cells_[index], each))
        take_pass(connected, index, each, index != wanting.back());
      store_->with([&](connection& db) { strike_off(db, index, each); });
    }
  }
}

void active_run::strike_off(connection& db, std::size_t index, const pass& which) {
  if (!passes_.strike_off(index, which)) return;
  const run_cell& next = cells_[index];
  db.write([&] {
    writer_->set_owed_passes(index, passes_.to_store(index, next));
    if (!passes_.owes(index) && next.status == cell_status::ok)
      writer_->end_cell(index, *next.plugin);
  });
}

batch active_run::next_batch() {
  const std::size_t expected = rounds_left();
  batch due = scheduler_->next(cells_);
  outlook_ = scheduler_->look_ahead();
  progress_->expect(rounds_left());
  progress_->advance(0, expected, stage_text(""));
  store_plan();
  return due;
}

// What the scheduler has decided is stored whole or not at all.
void active_run::store_plan() {
  const std::size_t known = run_.cells.size();
  for (const run_cell& each : std::span(cells_).subspan(known)) {
    run_.cells.emplace_back().identity =
        identify(each.experiment->name, each.experiment->plugin, each.which);
  }
  const std::vector<search_record> searches = scheduler_->changed_searches();
  if (!writer_) {
    for (const search_record& each : searches) {
      const auto old = std::ranges::find_if(run_.searches,
                                            std::bind_front(&search_record::is_same_search, &each));
      (old != run_.searches.end() ? *old : run_.searches.emplace_back()) = each;
    }
    return;
  }
  const auto has_ended = [](const run_cell& each) {
    return each.status == cell_status::pending && !each.may_go_on && each.rounds_left() <= 0;
  };
  if (known == cells_.size() && searches.empty() && std::ranges::none_of(cells_, has_ended) &&
      std::ranges::none_of(cells_, &run_cell::starts_over))
    return;
  store_->with([&](connection& db) {
    db.write([&] {
      writer_->add_cells(std::span(run_.cells).subspan(known));
      store_searches(db, id(), searches);
      for (std::size_t i = 0; i < cells_.size(); ++i) {
        if (std::exchange(cells_[i].starts_over, false)) writer_->start_over(i);
        if (!has_ended(cells_[i])) continue;
        cells_[i].status = cell_status::ok;
        writer_->end_cell(i, *cells_[i].plugin);
      }
    });
  });
}

std::string active_run::stage_text(const std::string& otherwise) const {
  const std::string& stage = outlook_.stage.empty() ? otherwise : outlook_.stage;
  return stage.empty() ? target_.name : target_.name + ", " + stage;
}

// Most machines never lock their clocks, and a warning that always comes isn't read.
void active_run::note_hazards(const std::vector<timing_hazard>& all) {
  std::vector<std::string> kinds;
  for (const timing_hazard& each : all) {
    if (each.kind != "clocks") say(fmt::format("warning: {}; {}", each.problem, each.fix));
    if (std::ranges::find(kinds, each.kind) == kinds.end()) kinds.push_back(each.kind);
  }
  hazards_ = join(kinds, ", ");
}

void active_run::complete() {
  open_run();
  const run_record stored =
      store_->with([&](connection& db) { return load_run(db, id(), claims_.detail_needed()); });
  const std::vector<claim_record> claims =
      claims_.judge(stored, std::bind_front(&active_run::say, this));
  fact_map facts = sensor_facts(stored);
  facts.insert(observed_facts_.begin(), observed_facts_.end());
  if (highest_power_w_) facts["power_w"] = fmt::format("{:.5g}", *highest_power_w_);
  if (!hazards_.empty()) facts["spoilers"] = hazards_;
  store_->with([&](connection& /*turn*/) { writer_->complete(claims, facts); });
  complete_ = true;
  if (failed_trials_ > most_failed_trials_told)
    say(fmt::format("{} tries failed; `gpusweep show {}` gives the causes", failed_trials_, id()));
}

void active_run::give_up(const std::string& cause) {
  progress_->advance(0, rounds_left(), target_.name);
  if (!writer_ || complete_) return;
  try {
    store_->with([&](connection& /*turn*/) { writer_->interrupt(cause); });
  } catch (const environment_error& error) {
    // Once this process is gone, the run counts as interrupted all the same.
    say(error.what());
  }
  if (run_.info.kind == run_kind::comparison) return;
  progress_->say(fmt::format("run {0} is stored so far; finish it with `gpusweep {1} --resume {0}`",
                             id(), run_.info.kind == run_kind::tuning ? "tune" : "run"));
}

void active_run::require_power_mode(const std::string& now) const {
  const std::string& began = run_.info.power_mode;
  if (began.empty() || now.empty() || began == now) return;
  throw environment_error(
      fmt::format("the run began in power mode {}, but the target is now in {}", began, now));
}

void active_run::on_device(const fact_map& facts) {
  const std::string hardware = hardware_of(facts);
  if (!run_.info.hardware.empty() && run_.info.hardware != hardware) {
    throw environment_error(
        fmt::format("the run began on {}, but the target is now {}", run_.info.hardware, hardware));
  }
  run_.info.hardware = hardware;
  is_jetson_ = facts.contains("l4t") || facts.contains("board");
  if (const auto mode = facts.find("power_mode"); mode != facts.end()) {
    require_power_mode(mode->second);
    run_.info.power_mode = mode->second;
  }
  scheduler_->take_facts(facts);
  open_run();
  store_->with([&](connection& /*turn*/) { writer_->add_facts(facts); });
}

cell_request active_run::request_for(std::size_t index, int round) const {
  const run_cell& next = cells_[index];
  cell_request made{next.plugin.get(), &next.experiment->measure, &next.which, round,
                    run_.info.seed.value_or(0)};
  made.is_brief = next.experiment->measure.plan.value_or(sampling_plan()).is_brief;
  made.has_one_stream = batch_has_one_stream_;
  made.is_trial = next.is_trial;
  made.memos = &next.memos;
  return made;
}

// The first round has the device to itself, and so shows which cells need all of its memory.
int active_run::workers_ahead(const batch& due) const {
  for (const experiment_info& each : run_.experiments) {
    for (const pass& one : all_passes) {
      if (one.needs_device_alone && each.measure.takes(one.name)) return 1;
    }
  }
  if (std::ranges::any_of(cells_,
                          [](const run_cell& each) { return each.plugin->subject->is_process(); }))
    return 1;
  int most = 1;
  for (const std::size_t index : due) {
    if (cells_[index].rounds_done == 0) return 1;
    most = std::max(most, cells_[index].rounds_left());
  }
  return most;
}

void active_run::take_round(target_connection& connected, std::size_t index, int workers) {
  run_cell& next = cells_[index];
  const int round = next.rounds_done + 1;
  cell_request asked = request_for(index, round);
  asked.workers_ahead = workers;
  if ((next.is_trial || next.is_finalist) && next.memos.empty())
    asked.baseline = next.baseline.get();
  round_outcome outcome = connected.measure(asked);
  for (const auto& [name, value] : outcome.facts) {
    if (name.starts_with(protocol::memo_prefix)) next.memos[name] = value;
  }
  // NVML gives the mean of the last second, and a board's sensor is read once the cell has ended.
  // So a reading of power describes the run, and never one cell.
  highest_power_w_ = std::max(highest_power_w_, std::exchange(outcome.sensors.power_w, {}));
  require_power_mode(outcome.sensors.power_mode);
  const int expected = next.rounds - round;
  if (outcome.status == cell_status::ok) next.rounds_done = round;
  scheduler_->take(next, outcome);
  if (outcome.status != cell_status::ok || (round >= next.rounds && !next.may_go_on))
    next.status = outcome.status;
  passes_.add_round(index, next);
  const bool owes = passes_.owes(index);
  open_run();
  store_->with([&](connection& db) {
    db.write([&] {
      writer_->add_round(index, *next.plugin, round, outcome,
                         owes ? cell_status::pending : next.status);
      if (owes) writer_->set_owed_passes(index, passes_.to_store(index, next));
    });
  });

  if (is_failure(outcome.status) &&
      (!next.is_trial || ++failed_trials_ <= most_failed_trials_told)) {
    say(fmt::format("{}, {}: {} in round {}: {}", next.experiment->name, next.which.key,
                    name_of(outcome.status), round, outcome.detail));
  }
  progress_->expect(static_cast<std::size_t>(next.rounds_left()));
  progress_->advance(1, static_cast<std::size_t>(expected),
                     stage_text(fmt::format("round {}", round)));
}

void active_run::compare_outputs(target_connection& connected, std::size_t index) {
  const run_cell& next = cells_[index];
  if (!next.baseline || next.is_trial || next.is_finalist || next.rounds_done != 1 ||
      is_failure(next.status))
    return;
  cell_request asked = request_for(index, 1);
  asked.later_pass = &output_comparison;
  asked.baseline = next.baseline.get();
  claims_.hear_outputs(next, connected.measure(asked));
}

void active_run::fail_cell(std::size_t index, const round_outcome& outcome) {
  run_cell& next = cells_[index];
  next.status = outcome.status;
  next.rounds_done = 0;
  passes_.forget(index);
  scheduler_->take(next, outcome);
  store_->with([&](connection& db) {
    db.write([&] {
      writer_->start_over(index);
      writer_->add_round(index, *next.plugin, 1, outcome, next.status);
    });
  });
  say(fmt::format("{}, {}: {}: {}", next.experiment->name, next.which.key, name_of(next.status),
                  outcome.detail));
}

void active_run::take_pass(target_connection& connected, std::size_t index, const pass& which,
                           bool has_more) {
  const run_cell& next = cells_[index];
  cell_request asked = request_for(index, next.rounds_done);
  asked.later_pass = &which;
  asked.has_more = has_more && which.taken != pass::extent::once;
  asked.is_first = passes_.begin(which);
  round_outcome outcome = connected.measure(asked);
  fact_map new_facts;
  for (const auto& [name, value] : outcome.facts) {
    if (name.starts_with("run.") && observed_facts_.emplace(name.substr(4), value).second)
      new_facts.emplace(name.substr(4), value);
    if (name == "warning" && warnings_.insert(value).second) say("warning: " + value);
  }
  if (outcome.status == cell_status::ok) {
    scheduler_->take_pass(next, outcome);
    store_->with([&](connection& db) {
      db.write([&] {
        writer_->add_to_round(index, *next.plugin, asked.round, outcome, cell_status::pending);
        writer_->set_facts(new_facts);
        strike_off(db, index, which);
      });
    });
    return;
  }
  if (pass_ledger::fails_cell(next, which, outcome)) {
    if (outcome.status == cell_status::unsupported) outcome.status = cell_status::error;
    fail_cell(index, outcome);
    return;
  }
  if (const std::string lack = passes_.hear_lack(which, outcome, is_jetson_); !lack.empty())
    say(lack);
}

}  // namespace gpusweep
