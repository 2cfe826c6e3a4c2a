#include "engine/run/active_run.hpp"

#include <fmt/format.h>
#include <utility>

#include "base/utc.hpp"
#include "base/uuid.hpp"
#include "engine/diagnose/diagnose_job.hpp"
#include "protocol/worker.hpp"
#include "store/searches.hpp"
#include "version.hpp"

namespace gpusweep {
namespace {

constexpr int most_failed_screenings_told = 3;

std::size_t usual_rounds_left(run_cells cells) {
  std::int64_t rounds = 0;
  for (const run_cell& each : cells) {
    if (each.status == cell_status::pending)
      rounds += std::max(0, each.experiment->measure.rounds - each.rounds_done);
  }
  return static_cast<std::size_t>(rounds);
}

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
    info.measure.settle_plan();
    use_plugin(each.plugin);
    claims_.add(each);
    for (const cell& one : each.cells) cells_.push_back({each.plugin, &info, one});
  }
  store_decisions({});
  expect(usual_rounds_left(cells_));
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
    const experiment restored = restore_experiment(info, plugins);
    manifests[info.name] = restored.plugin;
    info.measure.settle_plan();
    if (run_.info.kind <= run_kind::partial) claims_.add(restored);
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
    cells_.push_back({plugin, &info, parse_cell(*plugin, each.identity.settings), each.status,
                      each.rounds_done});
  }
  open_run();
  expect(usual_rounds_left(cells_));
}

void active_run::use_plugin(const manifest_ptr& plugin) {
  if (std::ranges::count(plugins_, plugin->name, &manifest::name) == 0) plugins_.push_back(plugin);
}

void active_run::expect(std::size_t rounds) {
  progress_->expect(rounds, std::exchange(expected_rounds_, rounds));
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
  conditions_.take_hazards(connected->hazards());
  for (const manifest_ptr& each : plugins_) connected->can_load(*each);
  if (std::exchange(is_resumed_, false)) finish_interrupted_batch(*connected);
  for (;;) {
    const batch due = scheduler_->next(cells_);
    expect(due.rounds.size() + due.later_rounds);
    store_decisions(due);
    if (due.rounds.empty()) break;
    take_batch(*connected, due);
  }
  complete();
  connected->close();
}

void active_run::on_device(const fact_map& facts) {
  conditions_.take_device(facts);
  scheduler_->take_facts(facts);
  open_run();
  store_->with([&](connection& /*turn*/) { writer_->add_facts(facts); });
}

void active_run::finish_interrupted_batch(target_connection& connected) {
  const auto stored =
      store_->with([&](connection& /*turn*/) { return writer_->load_owed_passes(); });
  batch due;
  for (std::size_t i = 0; i < cells_.size(); ++i) {
    if (cells_[i].rounds_done == 0) continue;
    round_request asked = scheduler_->recall(cells_, i);
    passes_.restore({&asked, &cells_[i]}, stored.at(i));
    if (passes_.owes(i)) due.rounds.push_back(std::move(asked));
  }
  take_passes(connected, due);
}

// What the scheduler has decided is stored whole or not at all.
void active_run::store_decisions(const batch& next) {
  const std::size_t known = run_.cells.size();
  cell_positions restarted;
  for (const std::size_t i : next.ended) cells_[i].status = cell_status::ok;
  for (const round_request& each : next.rounds) {
    if (!each.fresh) continue;
    if (each.position < known) restarted.push_back(each.position);
    cells_.resize(std::max(cells_.size(), each.position + 1));
    cells_[each.position] = *each.fresh;
  }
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
  if (known == cells_.size() && searches.empty() && next.ended.empty() && restarted.empty()) return;
  store_->with([&](connection& db) {
    db.write([&] {
      writer_->add_cells(std::span(run_.cells).subspan(known));
      store_searches(db, id(), searches);
      for (const std::size_t i : next.ended) writer_->end_cell(i, *cells_[i].plugin);
      for (const std::size_t i : restarted) writer_->start_over(i);
    });
  });
}

cell_request active_run::request_for(const asked_round& next, int round,
                                     round_purpose purpose) const {
  cell_request made{next.of->plugin.get(), &next.settings(), &next.of->which, round,
                    run_.info.seed.value_or(0)};
  made.purpose = purpose;
  made.memos = &next.of->memos;
  return made;
}

// The first round has the device to itself, and so shows which cells need all of its memory.
int active_run::workers_ahead(const batch& due) const {
  for (const experiment_info& each : run_.experiments) {
    for (const pass& one : all_passes()) {
      if (one.needs == pass::need::device_alone && each.measure.takes(one.name)) return 1;
    }
  }
  if (std::ranges::any_of(cells_,
                          [](const run_cell& each) { return each.plugin->subject->is_process(); }))
    return 1;
  int most = 1;
  for (const round_request& each : due.rounds) {
    if (cells_[each.position].rounds_done == 0) return 1;
    most = std::max(most, each.rounds_left);
  }
  return most;
}

void active_run::take_batch(target_connection& connected, const batch& due) {
  const bool is_screening = due.purpose == round_purpose::screening;
  if (!is_screening) connected.retire_worker();
  std::vector<cell_request> newcomers;
  for (const round_request& each : due.rounds) {
    const asked_round next{&each, &cells_[each.position]};
    if (next.of->rounds_done == 0) newcomers.push_back(request_for(next, 1, due.purpose));
  }
  connected.build_ahead(newcomers, is_screening);
  const int workers = workers_ahead(due);
  for (const round_request& each : due.rounds) {
    const asked_round next{&each, &cells_[each.position]};
    cell_request asked = request_for(next, next.of->rounds_done + 1, due.purpose);
    asked.workers_ahead = workers;
    asked.baseline = each.baseline.get();
    round_outcome outcome = connected.measure(asked);
    conditions_.take_sensors(outcome.sensors);
    store_round(next, outcome);
    if (is_failure(outcome.status) &&
        (!is_screening || ++failed_screenings_ <= most_failed_screenings_told)) {
      say(fmt::format("{}, {}: {} in round {}: {}", next.of->experiment->name, next.of->which.key,
                      name_of(outcome.status), asked.round, outcome.detail));
    }
    --expected_rounds_;
    progress_->advance(target_.name + ", " +
                       (due.stage.empty() ? fmt::format("round {}", asked.round) : due.stage));
  }
  take_passes(connected, due);
}

void active_run::store_round(const asked_round& next, const round_outcome& outcome) {
  const std::size_t index = next.asked->position;
  run_cell& own = *next.of;
  const int round = own.rounds_done + 1;
  for (const auto& [name, value] : outcome.facts) {
    if (name.starts_with(protocol::memo_prefix)) own.memos[name] = value;
  }
  if (outcome.status == cell_status::ok) own.rounds_done = round;
  if (outcome.status != cell_status::ok || next.asked->is_last) own.status = outcome.status;
  scheduler_->take(own, outcome);
  passes_.add_round(next);
  const bool owes = passes_.owes(index);
  open_run();
  store_->with([&](connection& db) {
    db.write([&] {
      writer_->add_round(index, *own.plugin, round, outcome,
                         owes ? cell_status::pending : own.status);
      if (owes) writer_->set_owed_passes(index, passes_.to_store(index, own));
    });
  });
}

void active_run::take_passes(target_connection& connected, const batch& due) {
  for (const pass* which : pass_ledger::all()) {
    const auto is_owed = [&](const auto& each) { return passes_.owes(each.position, *which); };
    auto left = static_cast<std::size_t>(std::ranges::count_if(due.rounds, is_owed));
    for (const round_request& each : due.rounds) {
      if (!is_owed(each)) continue;
      --left;
      if (!passes_.is_over(*which)) {
        const asked_round next{&each, &cells_[each.position]};
        cell_request asked = request_for(next, next.of->rounds_done, due.purpose);
        asked.later_pass = which;
        asked.cells_before = passes_.begin(*which);
        asked.cells_after = passes_.is_over(*which) ? 0 : left;
        if (which == each.further_pass) asked.baseline = each.baseline_of_pass.get();
        round_outcome lack;
        lack.status = cell_status::unsupported;
        lack.detail = next.of->plugin->subject->lack_of_pass(which->name);
        store_pass(next, *which, lack.detail.empty() ? connected.measure(asked) : lack);
      }
      store_->with([&](connection& db) { strike_off(db, each.position, *which); });
    }
  }
}

void active_run::store_pass(const asked_round& next, const pass& which, round_outcome outcome) {
  const std::size_t index = next.asked->position;
  run_cell& own = *next.of;
  keep_only_findings(outcome, conditions_.device());
  const fact_map new_facts = conditions_.take_pass(outcome);
  scheduler_->take_pass(own, which, outcome);
  if (outcome.status == cell_status::ok) {
    store_->with([&](connection& db) {
      db.write([&] {
        writer_->add_to_round(index, *own.plugin, own.rounds_done, outcome);
        writer_->set_facts(new_facts);
        strike_off(db, index, which);
      });
    });
    return;
  }
  if (!pass_ledger::fails_cell(next.settings(), which, outcome)) {
    const std::string lack = passes_.hear_lack(which, outcome, conditions_.is_jetson());
    if (!lack.empty()) say(lack);
    return;
  }
  if (outcome.status == cell_status::unsupported) outcome.status = cell_status::error;
  own.status = outcome.status;
  own.rounds_done = 0;
  passes_.forget(index);
  scheduler_->take(own, outcome);
  store_->with([&](connection& db) {
    db.write([&] {
      writer_->start_over(index);
      writer_->add_round(index, *own.plugin, 1, outcome, own.status);
    });
  });
  say(fmt::format("{}, {}: {}: {}", own.experiment->name, own.which.key, name_of(own.status),
                  outcome.detail));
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

void active_run::complete() {
  open_run();
  const run_record stored = store_->load(id(), claims_.detail_needed());
  std::vector<claim_record> claims = scheduler_->findings();
  std::ranges::move(claims_.judge(stored, std::bind_front(&active_run::say, this)),
                    std::back_inserter(claims));
  const fact_map facts = conditions_.facts_of(stored);
  store_->with([&](connection& /*turn*/) { writer_->complete(claims, facts); });
  complete_ = true;
  if (failed_screenings_ > most_failed_screenings_told) {
    say(fmt::format("{} tries failed; `gpusweep show {}` gives the causes", failed_screenings_,
                    id()));
  }
}

void active_run::give_up(const std::string& cause) {
  expect(0);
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

}  // namespace gpusweep
