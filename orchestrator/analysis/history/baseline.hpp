#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/history/history_changes.hpp"
#include "analysis/judge/comparison.hpp"

namespace gpusweep {

// What a series' newest value is judged against.
struct baseline {
  std::vector<double> steady;   // the values since it last changed, oldest first
  std::vector<double> earlier;  // since the last known cause, for the variance from run to run
  history_point previous;       // the last of them that was no dismissed suspect
  history_point first;          // of the steady ones
  std::vector<history_point> recent;         // the last few of the steady ones
  std::vector<history_point> before_recent;  // as many again
  std::string cause;                         // of a new segment that starts with the newest value
  double margin = 0;
  bool other_hardware = false;       // nothing earlier is from the newest value's hardware
  bool follows_unconfirmed = false;  // the run before the newest was such a suspect

  // The rounds of the recent runs together. They are read only for a figure that needs them.
  std::optional<judged_side> recent_rounds;
  int nights_in_doubt = 0;  // of slow executions. The recent runs then end before the first of them

  // A change, too small or slow for any one night, that shows only now. It is reported once.
  std::optional<history_change> late_change;
  std::vector<history_point> before_late_change;  // the last few runs before it
};

// The points need their verdicts. Empty if there is only the newest.
std::optional<baseline> baseline_of(series_history history);

}  // namespace gpusweep
