#pragma once

#include <span>
#include <string>
#include <vector>

#include "analysis/history/change_points.hpp"
#include "model/results/history.hpp"

namespace gpusweep {

struct history_change {
  change_point point;
  const run_info* run;  // the first changed one
  std::string cause;    // "power mode 0 to 2", "gradual drift", or empty
};

// A new power mode, method or device, in words. Empty if there is none.
std::string known_cause(const history_point& before, const history_point& after);

// When each point's run started.
std::vector<double> seconds_of_points(std::span<const history_point> points);

// A known cause starts a new segment. A change that is too fine for the clock is left out.
std::vector<history_change> changes_in(const series_history& history,
                                       trends wanted = trends::as_one);

}  // namespace gpusweep
