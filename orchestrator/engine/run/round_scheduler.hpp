#pragma once

#include <deque>

#include "engine/run/scheduler.hpp"

namespace gpusweep {

// Takes every cell that has rounds left through each round in turn. The order within a round
// depends only on the run's seed and the round.
class round_scheduler : public scheduler {
 public:
  explicit round_scheduler(const run_info& run) : seed_(run.seed.value_or(0)) {}

  batch next(run_cells cells) override;

 protected:
  // Called before the first round, and after each. It may change the rounds that each cell is to
  // have, which at first are its experiment's.
  virtual void review(run_cells /*cells*/, std::vector<int>& /*rounds*/) {}

  // All the cells, in the order of that round.
  [[nodiscard]] virtual cell_positions order(std::size_t cells, int round) const {
    return shuffled(cells, round);
  }

  [[nodiscard]] virtual round_request request_for(const run_cell& /*next*/, std::size_t position,
                                                  int rounds_left) const {
    return {position, rounds_left, rounds_left == 1};
  }

  [[nodiscard]] cell_positions shuffled(std::size_t count, int round) const;

 private:
  [[nodiscard]] int rounds_left(run_cells cells, std::size_t position) const;
  void plan_round(run_cells cells);

  std::int64_t seed_;
  int round_ = 0;
  std::vector<int> rounds_;
  std::deque<cell_positions> due_;  // one for each worker of this round
};

}  // namespace gpusweep
