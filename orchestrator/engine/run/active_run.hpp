#pragma once

#include <optional>
#include <vector>

#include "engine/run/pass_ledger.hpp"
#include "engine/run/run_claims.hpp"
#include "engine/run/run_conditions.hpp"
#include "engine/run/scheduler.hpp"
#include "report/progress_bar.hpp"
#include "store/shared_database.hpp"
#include "targets/target_connection.hpp"

namespace gpusweep {

// One run on one target, from its scheduler through the connection into the store. Nothing is
// stored until the target has answered, and from then on every round as it arrives. A cell is
// stored as pending until its last round has had its passes, and a resumed run first takes those.
class active_run {
 public:
  // A new run. `run` has the label, kind, seed and commit.
  active_run(shared_database& store, progress_bar& progress, target where, run_info run,
             const std::vector<experiment>& experiments, const scheduler_maker& make_scheduler);

  // The rest of a stored run.
  active_run(shared_database& store, progress_bar& progress, target where, run_record stored,
             const plugin_catalog& plugins, const scheduler_maker& make_scheduler);

  [[nodiscard]] const target& where() const { return target_; }
  [[nodiscard]] const std::vector<manifest_ptr>& plugins() const { return plugins_; }

  // 0 until the run is stored.
  [[nodiscard]] std::int64_t id() const { return writer_ ? writer_->id() : 0; }
  [[nodiscard]] bool is_complete() const { return complete_; }

  // Stores a new run, or takes over a resumed one, unless that has been done.
  void open_run();

  // Takes the device, and runs the target's `before`, every round and `after`.
  void run_to_end(const installation& programs, std::optional<deadline> wait_limit);

  // Marks what is stored as interrupted, unless it is complete.
  void give_up(const std::string& cause);

  void say(const std::string& message);

 private:
  void on_device(const fact_map& facts);
  void use_plugin(const manifest_ptr& plugin);
  void expect(std::size_t rounds);
  void store_decisions(const batch& next);
  void finish_interrupted_batch(target_connection& connected);
  void take_batch(target_connection& connected, const batch& due);
  [[nodiscard]] cell_request request_for(const asked_round& next, int round,
                                         round_purpose purpose) const;
  [[nodiscard]] int workers_ahead(const batch& due) const;
  void store_round(const asked_round& next, const round_outcome& outcome);
  void take_passes(target_connection& connected, const batch& due);
  void store_pass(const asked_round& next, const pass& which, round_outcome outcome);
  void strike_off(connection& db, std::size_t index, const pass& which);
  void complete();

  shared_database* store_;
  progress_bar* progress_;
  target target_;
  run_record run_;
  std::vector<run_cell> cells_;  // in the order of the run's
  std::unique_ptr<scheduler> scheduler_;
  std::vector<manifest_ptr> plugins_;
  run_claims claims_;
  run_conditions conditions_{run_.info, std::bind_front(&active_run::say, this)};
  pass_ledger passes_;
  std::optional<run_writer> writer_;  // used only inside store_->with()
  std::size_t expected_rounds_ = 0;   // its share of the progress bar's
  int failed_screenings_ = 0;
  bool is_resumed_ = false;
  bool complete_ = false;
};

}  // namespace gpusweep
