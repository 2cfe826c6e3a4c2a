#pragma once

#include <span>

#include "analysis/judge/comparison.hpp"
#include "engine/run/scheduler.hpp"

namespace gpusweep {

// Cells of a run that are measured one right after another, until a question about them is decided.
struct question {
  cell_positions cells;

  // Gives the comparisons that bear on it, from the cells' rounds so far. It may be empty.
  std::function<std::vector<comparison>(std::span<const cell_record>)> weigh;

  int rounds_if_none = 0;  // that it gets where there are no such comparisons
  int least_rounds = 0;    // that its cells get however soon it is decided, or one of them fails

  bool has_strict_limit = false;  // so it gets no further looks, whatever it deserves

  // If set, the run stores as a claim whether its last cell has this one's outputs.
  std::shared_ptr<const output_baseline> baseline{};  // NOLINT(readability-redundant-member-init)
};

// Gives rounds to each question until a round_count_rule has decided all its comparisons, or one of
// its cells fails. The rounds of its last cell's experiment are the most that it gets, but for the
// rule's further looks. Each of the run's cells must be in one question.
scheduler_maker sequential_scheduler_for(std::vector<question> questions);

}  // namespace gpusweep
