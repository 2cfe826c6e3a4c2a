#pragma once

#include <deque>

#include "engine/scheduler.hpp"

namespace gpusweep {

// Takes every cell that has rounds left through each round in turn. The order within a round
// depends only on the run's seed and the round.
class round_scheduler : public scheduler {
 public:
  explicit round_scheduler(const run_info& run) : seed_(run.seed.value_or(0)) {}

  batch next(std::vector<run_cell>& cells) override;

 protected:
  // Called before the first round, and after each.
  virtual void review(std::vector<run_cell>& /*cells*/) {}

  // All the cells, in the order of that round.
  [[nodiscard]] virtual batch order(std::size_t cells, int round) const {
    return shuffled(cells, round);
  }

  [[nodiscard]] batch shuffled(std::size_t count, int round) const;

 private:
  void plan_round(const std::vector<run_cell>& cells);

  std::int64_t seed_;
  int round_ = 0;
  std::deque<batch> due_;  // one for each worker of this round
};

}  // namespace gpusweep
