#include "cli/measurement.hpp"

#include <fmt/format.h>
#include <set>

#include "analysis/claims.hpp"
#include "analysis/sensor_facts.hpp"
#include "model/utc.hpp"
#include "model/uuid.hpp"
#include "store/run_reader.hpp"

namespace gpusweep {

measurement::measurement(shared_database& store, progress_bar& progress, target where, run_info run,
                         const std::vector<experiment>& experiments)
    : store_(&store), progress_(&progress), target_(std::move(where)) {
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
  progress.expect(rounds_left());
}

measurement::measurement(shared_database& store, progress_bar& progress, target where,
                         run_record stored, const plugin_catalog& plugins)
    : store_(&store),
      progress_(&progress),
      target_(on_node_of(std::move(where), stored.environment)),
      run_(std::move(stored)) {
  std::map<std::string, manifest_ptr> manifests;
  for (const experiment_info& info : run_.experiments) {
    manifests[info.name] = plugins.named(info.plugin);
    if (!info.text) continue;
    experiment restored = restore_experiment(info, plugins);
    manifests[info.name] = restored.plugin;
    if (!restored.claims.empty() && run_.info.kind != run_kind::confirmation)
      with_claims_.push_back(std::move(restored));
  }
  for (const cell_record& each : run_.cells) {
    const experiment_info& info = *run_.find_experiment(each.identity.experiment);
    const manifest_ptr& plugin = manifests.at(info.name);
    if (plugin->method != info.method) {
      throw input_error(
          fmt::format("run {} began with method {} of the plugin {}, which now has "
                      "method {}; start a new run",
                      run_.info.id, info.method, info.plugin, plugin->method));
    }
    jobs_.push_back({plugin, &info.measure, parse_cell(*plugin, each.identity.settings),
                     each.status, each.rounds_done});
  }
  open_run();
  progress.expect(rounds_left());
}

std::vector<manifest_ptr> measurement::plugins() const {
  std::set<std::string> names;
  std::vector<manifest_ptr> used;
  for (const job& each : jobs_) {
    if (names.insert(each.plugin->name).second) used.push_back(each.plugin);
  }
  return used;
}

std::size_t measurement::rounds_left() const {
  std::size_t rounds = 0;
  for (const job& each : jobs_) rounds += static_cast<std::size_t>(each.rounds_left());
  return rounds;
}

void measurement::say(const std::string& message) {
  progress_->say(fmt::format("{}: {}", target_.name, message));
}

void measurement::open_run() {
  if (writer_) return;
  if (run_.info.id != 0) {
    writer_ = store_->with([&](connection& db) { return run_writer::resume(db, run_.info); });
    return;
  }
  run_.info.started_at = utc_now();
  writer_ = store_->with([&](connection& db) { return run_writer::create(db, run_); });
  progress_->say(fmt::format("run {}: {} on {}, into {}", id(), counted(jobs_.size(), "cell"),
                             target_.name, store_->path().string()));
}

void measurement::run_to_end(const installation& programs, std::optional<deadline> wait_limit) {
  agent_client agent(target_, programs,
                     {wait_limit, [&](const std::string& message) { say(message); }});
  agent.begin();
  note_spoilers(agent.spoilers());
  runner(agent, run_.info.seed.value_or(0)).run(jobs_, *this);
  complete();
  agent.close();
}

// Most machines never lock their clocks, and a warning that always comes isn't read.
void measurement::note_spoilers(const std::vector<spoiler>& all) {
  std::vector<std::string> kinds;
  for (const spoiler& each : all) {
    if (each.kind != "clocks") say(fmt::format("warning: {}; {}", each.problem, each.fix));
    if (std::ranges::find(kinds, each.kind) == kinds.end()) kinds.push_back(each.kind);
  }
  spoilers_ = join(kinds, ", ");
}

void measurement::complete() {
  open_run();
  const auto needs_samples = [](const experiment& each) {
    return std::ranges::any_of(each.claims, &claim::on_p99);
  };
  run_detail detail = with_claims_.empty() ? run_detail::summaries : run_detail::rounds;
  if (std::ranges::any_of(with_claims_, needs_samples)) detail = run_detail::everything;
  const run_record stored =
      store_->with([&](connection& db) { return load_run(db, id(), detail); });
  std::vector<claim_record> claims;
  for (const experiment& each : with_claims_) {
    for (const claim& stated : each.claims) {
      std::ranges::move(judge_claim(stated, each.info.name, *each.plugin, stored),
                        std::back_inserter(claims));
    }
  }
  fact_map facts = sensor_facts(stored);
  if (!spoilers_.empty()) facts["spoilers"] = spoilers_;
  store_->with([&](connection& /*turn*/) { writer_->complete(claims, facts); });
  complete_ = true;
}

void measurement::give_up(const std::string& cause) {
  progress_->advance(0, rounds_left(), target_.name);
  if (!writer_ || complete_) return;
  try {
    store_->with([&](connection& /*turn*/) { writer_->interrupt(cause); });
  } catch (const environment_error& error) {
    // Once this process is gone, the run counts as interrupted all the same.
    say(error.what());
  }
  progress_->say(
      fmt::format("run {0} is stored so far; finish it with `gpusweep run --resume {0}`", id()));
}

void measurement::require_power_mode(const std::string& now) const {
  const std::string& began = run_.info.power_mode;
  if (began.empty() || now.empty() || began == now) return;
  throw environment_error(
      fmt::format("the run began in power mode {}, but the target is now in {}", began, now));
}

void measurement::on_device(const fact_map& facts) {
  const std::string hardware = hardware_of(facts);
  if (!run_.info.hardware.empty() && run_.info.hardware != hardware) {
    throw environment_error(
        fmt::format("the run began on {}, but the target is now {}", run_.info.hardware, hardware));
  }
  run_.info.hardware = hardware;
  if (const auto mode = facts.find("power_mode"); mode != facts.end()) {
    require_power_mode(mode->second);
    run_.info.power_mode = mode->second;
  }
  open_run();
  store_->with([&](connection& /*turn*/) { writer_->add_facts(facts); });
}

void measurement::on_round(std::size_t index, int round, const round_outcome& outcome) {
  require_power_mode(outcome.sensors.power_mode);
  const job& done = jobs_[index];
  open_run();
  store_->with([&](connection& /*turn*/) {
    writer_->add_round(index, *done.plugin, round, outcome, done.status);
  });

  if (is_failure(outcome.status)) {
    const cell_identity& cell = run_.cells[index].identity;
    say(fmt::format("{}, {}: {} in round {}: {}", cell.experiment, cell.key,
                    name_of(outcome.status), round, outcome.detail));
  }
  const int dropped = outcome.status == cell_status::ok ? 0 : done.settings->rounds - round;
  progress_->advance(1, static_cast<std::size_t>(dropped),
                     fmt::format("{}, round {}", target_.name, round));
}

void measurement::on_extra_pass(std::size_t index, int round, pass which,
                                const round_outcome& outcome) {
  if (outcome.status == cell_status::ok) {
    store_->with([&](connection& /*turn*/) {
      writer_->add_to_round(index, *jobs_[index].plugin, round, outcome, jobs_[index].status);
    });
    return;
  }
  // Many targets lack CUPTI, and only a timeline was asked for by name.
  if (outcome.status == cell_status::unsupported && which == pass::trace) return;
  const std::string warning = fmt::format(
      "warning: no {}: {}", which == pass::trace ? "traced metrics from here on" : "timeline",
      outcome.detail);
  if (warnings_.insert(warning).second) say(warning);
}

}  // namespace gpusweep
