#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "model/output_baseline.hpp"
#include "model/run.hpp"

namespace gpusweep {

// A cell of a run that is being measured, and how far it has come.
struct run_cell {
  manifest_ptr plugin;
  const experiment_info* experiment = nullptr;
  cell which;
  int rounds = 0;  // that it is to have
  cell_status status = cell_status::pending;
  int rounds_done = 0;

  // It stays pending after its last round, until the scheduler gives it more or clears this.
  bool may_go_on = false;

  // It is one of many of which only a few will count. So it may share its worker with earlier
  // batches, a batch's builds are made together, and only the first few failures are printed.
  bool is_trial = false;

  // Set by a scheduler that has put the cell back to no rounds. The run then drops those it stored.
  bool starts_over = false;

  bool is_finalist = false;  // of a search

  // A try or a finalist that has no `check` is a wrong result unless it has this one's outputs. Of
  // any other cell, the run stores whether it has.
  std::shared_ptr<const output_baseline> baseline{};  // NOLINT(readability-redundant-member-init)

  fact_map
      memos{};  // NOLINT(readability-redundant-member-init): the plugin's, for its later rounds

  [[nodiscard]] int rounds_left() const {
    return status == cell_status::pending ? rounds - rounds_done : 0;
  }
};

// Positions among a run's cells.
using batch = std::vector<std::size_t>;

// Decides what a run measures next. It touches neither the target nor the database: the run
// measures and stores each batch, and takes its later passes, before it asks for another.
class scheduler {
 public:
  virtual ~scheduler() = default;

  // Gets a resumed run's stored cells before anything else is measured, to set their flags again.
  virtual void resume(std::vector<run_cell>& /*cells*/) {}

  // Gives cells with rounds left, to be measured for one more round each in a fresh worker. It may
  // first append cells of the run's experiments, or change their `rounds`. An empty batch ends the
  // run.
  virtual batch next(std::vector<run_cell>& cells) = 0;

  // Hears each round's outcome, and may change the cell's `rounds` to end it now or go on longer.
  virtual void take(run_cell& /*measured*/, const round_outcome& /*outcome*/) {}

  // Hears what a later pass has added to the cell's newest round.
  virtual void take_pass(const run_cell& /*measured*/, const round_outcome& /*outcome*/) {}

  virtual void take_facts(const fact_map& /*of_the_target*/) {}

  // What has changed since the last call. The run stores it together with each batch's cells.
  virtual std::vector<search_record> changed_searches() { return {}; }

  // For the progress bar.
  struct outlook {
    std::size_t rounds = 0;  // of cells that it has yet to add
    std::string stage;
  };
  [[nodiscard]] virtual outlook look_ahead() const { return {}; }

  // Whether other runs have done its work, so that this one needn't wait for its target.
  [[nodiscard]] virtual bool has_nothing_left() const { return false; }
};

using scheduler_maker = std::function<std::unique_ptr<scheduler>(const run_info&)>;

// Takes every cell through each round in turn. The order within a round depends only on the run's
// seed and the round, so a resumed run goes on in the order that it would have had.
std::unique_ptr<scheduler> make_sweep_scheduler(const run_info& run);

}  // namespace gpusweep
