#pragma once

#include "model/results/run.hpp"

namespace gpusweep {

// Two copies of one run may each lack something, as do the parts of a split CSV file.

struct union_outcome {
  bool changed = false;
  std::string difference;  // the first round that both have, with other figures; or empty
};

// Adds the rounds of ok cells that only `other` has, and the raw data that `into` has lost. Where
// they differ, `other` wins if it is to.
union_outcome unite(run_record& into, const run_record& other, bool other_wins);

}  // namespace gpusweep
