#pragma once

#include <map>
#include <optional>
#include <set>

#include "engine/scheduler.hpp"
#include "store/run_writer.hpp"

namespace gpusweep {

// Which later passes each cell of a run has yet to get, and what a pass's failure means. Cells go
// by their position in the run. It neither measures nor stores.
class pass_ledger {
 public:
  // After a round, notes the passes that it is to get.
  void add_round(std::size_t index, const run_cell& measured);

  // Takes up what a resumed run has stored of a cell, and gives the cell its memos back. Where it
  // isn't known what a round has had, the passes that judge it are taken again. They leave no
  // figure that would then be there twice.
  void restore(std::size_t index, run_cell& stored, const std::optional<owed_passes>& known);

  [[nodiscard]] bool owes(std::size_t index) const { return owed_.contains(index); }
  [[nodiscard]] bool owes(std::size_t index, const pass& which) const;

  // One that is owed may since have failed or ended for an earlier cell.
  [[nodiscard]] bool is_due(const run_cell& next, const pass& which) const;

  // Gives whether it is the run's first of that pass.
  bool begin(const pass& which) { return begun_.insert(&which).second; }

  // Gives whether it was owed.
  bool strike_off(std::size_t index, const pass& which);
  void forget(std::size_t index) { owed_.erase(index); }

  [[nodiscard]] owed_passes to_store(std::size_t index, const run_cell& measured) const;

  // Whether the cell must fail with a pass that wasn't ok.
  static bool fails_cell(const run_cell& measured, const pass& which, const round_outcome& outcome);

  // Of any other that wasn't ok: the warning, or nothing if it has been given.
  std::string hear_lack(const pass& which, const round_outcome& outcome, bool is_jetson);

 private:
  std::map<std::size_t, std::vector<std::string>> owed_;  // never an empty list
  std::set<const pass*> begun_;
  std::set<const pass*> given_up_;
  std::set<std::string> lacks_told_;
};

}  // namespace gpusweep
