#pragma once

#include <map>

#include "analysis/summary.hpp"
#include "engine/run/scheduler.hpp"

namespace gpusweep {

// What a scheduler has heard of its cells' rounds.
class round_ledger {
 public:
  explicit round_ledger(bool keeps_samples) : keeps_samples_(keeps_samples) {}

  void take_facts(const fact_map& facts) {
    facts_ = facts;
    ticks_ = clock_ticks(facts);
  }

  // Of the cell's newest round, and of a pass over that.
  void take(const run_cell& measured, const round_outcome& outcome);
  void take_figures(const run_cell& measured, const round_outcome& outcome);

  // The rounds that a resumed run already has.
  void restore(const cell_record& stored);

  // As it would be stored if it ended now.
  [[nodiscard]] cell_record record_of(const run_cell& measured);

  void forget(const run_cell& measured);

 private:
  struct entry {
    std::map<std::string, result> results;
    std::string detail;
    bool verified = true;
  };

  bool keeps_samples_;
  std::map<cell_name, entry> entries_;
  fact_map facts_;
  clock_ticks ticks_;
};

}  // namespace gpusweep
