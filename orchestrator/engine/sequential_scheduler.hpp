#pragma once

#include <span>

#include "analysis/comparison.hpp"
#include "engine/scheduler.hpp"

namespace gpusweep {

// Cells of a run that are measured one right after another, until a question about them is decided.
struct question {
  batch cells;

  // Gives the comparisons that bear on it, from the cells' rounds so far. It may be empty.
  std::function<std::vector<comparison>(std::span<const cell_record>)> weigh;

  int rounds_if_none = 0;  // that it gets where there are no such comparisons
  int least_rounds = 0;    // that its cells get however soon it is decided, or one of them fails

  // Of its last cell, if that has one.
  std::shared_ptr<const output_baseline> baseline{};  // NOLINT(readability-redundant-member-init)
};

// Gives rounds to each question until a round_count_rule has decided all its comparisons, or one of
// its cells fails. The rounds of its last cell's experiment are the most that it gets. Each of the
// run's cells must be in one question.
scheduler_maker sequential_scheduler_for(std::vector<question> questions);

}  // namespace gpusweep
