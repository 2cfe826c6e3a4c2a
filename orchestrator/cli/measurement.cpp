#include "cli/measurement.hpp"

#include <fmt/format.h>

#include "analysis/claims.hpp"
#include "model/uuid.hpp"
#include "store/database.hpp"
#include "store/run_reader.hpp"

namespace gpusweep {

measurement::measurement(context& shared, target where, run_info run,
                         const std::vector<experiment>& experiments)
    : database_path_(shared.database_path()), target_(std::move(where)), progress_(target_.name) {
  run_.info = std::move(run);
  run_.info.uuid = random_uuid();
  run_.info.target = target_.name;
  run_.environment["gpusweep"] = GPUSWEEP_VERSION;
  run_.experiments.reserve(experiments.size());  // jobs point into it
  for (const experiment& each : experiments) {
    const experiment_info& info = run_.experiments.emplace_back(each.info);
    if (!each.claims.empty()) with_claims_.push_back(each);
    for (const cell& one : each.cells) {
      run_.cells.emplace_back().identity = identify(info.name, info.plugin, one);
      jobs_.push_back({each.plugin, &info.measure, one});
    }
  }
}

measurement::measurement(context& shared, target where, run_record stored)
    : database_path_(shared.database_path()),
      target_(std::move(where)),
      run_(std::move(stored)),
      progress_(target_.name) {
  for (const experiment_info& info : run_.experiments) {
    if (!info.text) continue;
    for (experiment& each : parse_experiments(*info.text, info.path, shared.plugins())) {
      if (each.info.name == info.name && !each.claims.empty())
        with_claims_.push_back(std::move(each));
    }
  }
  for (const cell_record& each : run_.cells) {
    const experiment_info& info = *run_.find_experiment(each.identity.experiment);
    const manifest_ptr plugin = shared.plugins().named(info.plugin);
    if (plugin->method != info.method) {
      throw input_error(
          fmt::format("run {} began with method {} of the plugin {}, which now has "
                      "method {}; start a new run",
                      run_.info.id, info.method, info.plugin, plugin->method));
    }
    jobs_.push_back({plugin, &info.measure, parse_cell(*plugin, each.identity.settings),
                     each.status, each.rounds_done});
  }
}

std::int64_t measurement::run_to_end() {
  for (const job& each : jobs_) rounds_left_ += static_cast<std::size_t>(each.rounds_left());
  if (run_.info.id == 0) run_.info.started_at = utc_now();
  try {
    if (run_.info.id != 0) writer();  // claims the run before anything is measured
    progress_.update(0, rounds_left_, "starting");
    runner(worker_program(), target_, run_.info.seed.value_or(0)).run(jobs_, *this);
    progress_.clear();
    writer().finish(run_status::complete, judge_claims());
  } catch (const std::exception&) {
    give_up();
    throw;
  }
  return writer().id();
}

run_writer& measurement::writer() {
  if (writer_) return *writer_;
  connection& db = db_.emplace(open_for_writing(database_path_));
  if (run_.info.id != 0) return writer_.emplace(run_writer::resume(db, run_.info));
  mark_abandoned_runs(db);
  run_writer& created = writer_.emplace(run_writer::create(db, run_));
  progress_.clear();
  inform(fmt::format("run {}: {} on {}, into {}", created.id(), counted(jobs_.size(), "cell"),
                     target_.name, database_path_.string()));
  return created;
}

std::vector<claim_record> measurement::judge_claims() {
  std::vector<claim_record> records;
  if (with_claims_.empty()) return records;
  const std::int64_t id = writer().id();
  const run_record stored = load_run(*db_, id, run_detail::everything);
  for (const experiment& each : with_claims_) {
    for (const claim& stated : each.claims) {
      std::ranges::move(judge_claim(stated, each.info.name, *each.plugin, stored),
                        std::back_inserter(records));
    }
  }
  return records;
}

void measurement::give_up() {
  progress_.clear();
  if (!writer_) return;
  try {
    writer_->finish(run_status::interrupted);
  } catch (const environment_error& error) {
    // Once this process is gone, the run counts as interrupted all the same.
    inform(error.what());
  }
  inform(fmt::format("run {0} is stored so far; finish it with `gpusweep run --resume {0}`",
                     writer_->id()));
}

void measurement::on_device(const fact_map& facts) {
  const std::string hardware = hardware_of(facts);
  if (!run_.info.hardware.empty() && run_.info.hardware != hardware) {
    throw environment_error(
        fmt::format("the run began on {}, but the target is now {}", run_.info.hardware, hardware));
  }
  run_.info.hardware = hardware;
  writer().add_facts(facts);
}

void measurement::on_round(std::size_t index, int round, const round_outcome& outcome) {
  const job& done = jobs_[index];
  writer().add_round(index, *done.plugin, round, outcome, done.status);

  ++rounds_done_;
  const int dropped = outcome.status == cell_status::ok ? 0 : done.settings->rounds - round;
  rounds_left_ -= static_cast<std::size_t>(1 + dropped);
  if (is_failure(outcome.status)) {
    const cell_identity& cell = run_.cells[index].identity;
    progress_.clear();
    inform(fmt::format("{}, {}: {} in round {}: {}", cell.experiment, cell.key,
                       name_of(outcome.status), round, outcome.detail));
  }
  progress_.update(rounds_done_, rounds_left_, fmt::format("round {}", round));
}

}  // namespace gpusweep
