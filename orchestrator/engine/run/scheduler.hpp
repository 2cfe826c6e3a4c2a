#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "model/results/run.hpp"
#include "targets/worker_client.hpp"

namespace gpusweep {

// A cell of a run that is being measured, and how far it has come. Only the run changes it.
struct run_cell {
  manifest_ptr plugin;
  const experiment_info* experiment = nullptr;
  cell which;
  cell_status status = cell_status::pending;
  int rounds_done = 0;
  fact_map memos{};  // NOLINT(readability-redundant-member-init): the plugin's, for later rounds
};

using run_cells = std::span<const run_cell>;
using cell_positions = std::vector<std::size_t>;

// One more round of a cell.
struct round_request {
  std::size_t position = 0;
  int rounds_left = 1;   // with this one, as far as is known
  bool is_last = false;  // otherwise the cell stays pending until a batch ends it

  // NOLINTBEGIN(readability-redundant-member-init): with it, a braced list may leave them out
  // Puts a cell without rounds at that position: the next new one, or one that starts over.
  std::optional<run_cell> fresh{};

  const measure_settings* settings = nullptr;  // instead of its experiment's

  // The round is a wrong result unless the cell has a `check`, or this one's outputs.
  std::shared_ptr<const output_baseline> baseline{};

  // A pass that is taken on request, and what that holds the cell against.
  const pass* further_pass = nullptr;
  std::shared_ptr<const output_baseline> baseline_of_pass{};
  // NOLINTEND(readability-redundant-member-init)
};

// What a run is to do next. Without rounds, it is the last.
struct batch {
  cell_positions ended;  // pending cells that are now ok, with the rounds that they have
  std::vector<round_request> rounds;
  round_purpose purpose = round_purpose::figure;

  // For the progress bar.
  std::size_t later_rounds = 0;
  std::string stage;
};

// Decides what a run measures next. It touches neither the target, the database nor the cells: the
// run measures and stores each batch in a fresh worker, and takes its later passes, before it asks
// for another. A cell that fails or is unsupported has ended by itself.
class scheduler {
 public:
  virtual ~scheduler() = default;

  virtual batch next(run_cells cells) = 0;

  // What it would have asked for the newest round of a resumed run's cell, which may yet get its
  // passes.
  virtual round_request recall(run_cells /*cells*/, std::size_t position) { return {position}; }

  // Hears the outcome of each round, and of each later pass over it.
  virtual void take(const run_cell& /*measured*/, const round_outcome& /*outcome*/) {}
  virtual void take_pass(const run_cell& /*measured*/, const pass& /*which*/,
                         const round_outcome& /*outcome*/) {}

  virtual void take_facts(const fact_map& /*of_the_target*/) {}

  // What has changed since the last call. The run stores it together with each batch's cells.
  virtual std::vector<search_record> changed_searches() { return {}; }

  // What it has found out. The complete run stores it before its experiments' own claims.
  [[nodiscard]] virtual std::vector<claim_record> findings() const { return {}; }

  // Whether other runs have done its work, so that this one needn't wait for its target.
  [[nodiscard]] virtual bool has_nothing_left() const { return false; }
};

using scheduler_maker = std::function<std::unique_ptr<scheduler>(const run_info&)>;

// Takes every cell through each round in turn. The order within a round depends only on the run's
// seed and the round, so a resumed run goes on in the order that it would have had.
std::unique_ptr<scheduler> make_sweep_scheduler(const run_info& run);

}  // namespace gpusweep
