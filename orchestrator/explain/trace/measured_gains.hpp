#pragma once

#include "model/diagnosis.hpp"

namespace gpusweep {

// The changes that may win something: those that the findings suggest, or without a trace, those
// that the calls do.
std::vector<protocol::change> changes_to_try(const diagnosis& found);

// One `what_if`, measured beside the program as it is written.
struct change_trial {
  protocol::change changed = protocol::change::as_written;
  cell_status status = cell_status::ok;
  std::string detail;  // why it has no times, or why its results couldn't be checked
  bool is_verified = true;
  std::vector<double> as_written_us;  // of each round
  std::vector<double> changed_us;
};

// Gives each finding the gain of its best change, and says what became of the others. Without a
// trace, a change that evidently wins 3% becomes a finding.
void add_gains(diagnosis& found, const std::vector<change_trial>& trials);

}  // namespace gpusweep
