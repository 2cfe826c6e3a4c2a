#include "analysis/history_changes.hpp"

#include <fmt/format.h>

namespace gpusweep {

std::string known_cause(const history_point& before, const history_point& after) {
  if (before.method != after.method)
    return fmt::format("method {} to {}", before.method, after.method);
  const auto differs = [&](std::string run_info::* fact) {
    return before.run->*fact != after.run->*fact && !(before.run->*fact).empty() &&
           !(after.run->*fact).empty();
  };
  if (differs(&run_info::power_mode)) {
    return fmt::format("power mode {} to {}", before.run->power_mode, after.run->power_mode);
  }
  if (differs(&run_info::device))
    return fmt::format("device {} to {}", before.run->device, after.run->device);
  return "";
}

std::vector<history_change> changes_in(const series_history& history) {
  const std::vector<history_point>& points = history.points;
  std::vector<double> values;
  std::vector<std::size_t> boundaries;
  for (std::size_t i = 0; i < points.size(); ++i) {
    values.push_back(points[i].value);
    if (i > 0 && !known_cause(points[i - 1], points[i]).empty()) boundaries.push_back(i);
  }
  std::vector<history_change> changes;
  for (const change_point& found : find_changes(values, history.margin, boundaries)) {
    const history_point& first = points[found.index];
    changes.push_back({found, first.run,
                       found.kind == change_kind::drift
                           ? "gradual drift"
                           : known_cause(points[found.index - 1], first)});
  }
  return changes;
}

}  // namespace gpusweep
