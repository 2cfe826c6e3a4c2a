#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/history_changes.hpp"

namespace gpusweep {

// What a series' newest value is judged against.
struct baseline {
  std::vector<double> steady;   // the values since it last changed, oldest first
  std::vector<double> earlier;  // since the last known cause, for the variance from run to run
  history_point previous;       // the last of them that was no dismissed suspect
  std::string cause;            // of a new segment that starts with the newest value
  double margin = 0;
  bool other_hardware = false;  // nothing earlier is from the newest value's hardware

  // A change, too small or slow for any one night, that shows only now. It is reported once.
  std::optional<history_change> late_change;
  std::optional<std::int64_t> before_late_change;  // the last run before it
};

// The points need their verdicts. Empty if there is only the newest.
std::optional<baseline> baseline_of(series_history history);

}  // namespace gpusweep
