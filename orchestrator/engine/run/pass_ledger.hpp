#pragma once

#include <map>
#include <optional>
#include <set>

#include "engine/run/scheduler.hpp"
#include "store/run_writer.hpp"

namespace gpusweep {

// A round that a scheduler has asked for, with its cell.
struct asked_round {
  const round_request* asked;
  run_cell* of;

  [[nodiscard]] const measure_settings& settings() const {
    return asked->settings != nullptr ? *asked->settings : of->experiment->measure;
  }
};

// Which later passes each cell of a run has yet to get, and what a pass's failure means. Cells go
// by their position in the run. It neither measures nor stores.
class pass_ledger {
 public:
  // In the order in which they are taken.
  static std::vector<const pass*> all();

  // After a round, notes the passes that it is to get.
  void add_round(const asked_round& measured);

  // Takes up what a resumed run has stored of a cell, and gives the cell its memos back. Where it
  // isn't known what a round has had, the passes that check it are taken again. They leave no
  // figure that would then be there twice.
  void restore(const asked_round& stored, const std::optional<owed_passes>& known);

  [[nodiscard]] bool owes(std::size_t index) const { return owed_.contains(index); }
  [[nodiscard]] bool owes(std::size_t index, const pass& which) const;

  // One that is owed may since have failed or ended for an earlier cell.
  [[nodiscard]] bool is_over(const pass& which) const { return over_.contains(&which); }

  // Gives how many cells have had it before.
  std::size_t begin(const pass& which);

  // Gives whether it was owed.
  bool strike_off(std::size_t index, const pass& which);
  void forget(std::size_t index) { owed_.erase(index); }

  [[nodiscard]] owed_passes to_store(std::size_t index, const run_cell& measured) const;

  // Whether the cell must fail with a pass that wasn't ok.
  static bool fails_cell(const measure_settings& settings, const pass& which,
                         const round_outcome& outcome);

  // Of any other that wasn't ok: the warning, or nothing if none is due.
  std::string hear_lack(const pass& which, const round_outcome& outcome, bool is_jetson);

 private:
  [[nodiscard]] bool is_due(const asked_round& measured, const pass& which) const;

  std::map<std::size_t, std::vector<std::string>> owed_;  // never an empty list
  std::map<const pass*, std::size_t> begun_;
  std::set<const pass*> over_;
  std::set<std::string> lacks_told_;
};

}  // namespace gpusweep
