#include "analysis/history/history_changes.hpp"

#include <fmt/format.h>

#include "analysis/history/run_slots.hpp"
#include "analysis/summary.hpp"
#include "base/utc.hpp"

namespace gpusweep {
namespace {

std::string cause_of(const change_point& found, const std::vector<history_point>& points) {
  if (found.kind == change_kind::drift) return "gradual drift";
  if (found.kind == change_kind::trend) return "a steady trend";
  if (found.kind != change_kind::cycle)
    return known_cause(points[found.index - 1], points[found.index]);
  const std::vector<double> seconds = seconds_of_points(points);
  const auto intervals = static_cast<double>(slots_of(seconds, points.size()).back());
  const double days_apart = (seconds.back() - seconds.front()) / (24 * 60 * 60) / intervals;
  return fmt::format("a cycle of {:.0f} {}", found.period,
                     std::abs(days_apart - 1) < 0.05 ? "nights" : "runs");
}

}  // namespace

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

std::vector<double> seconds_of_points(std::span<const history_point> points) {
  return transformed(points, [](const history_point& each) {
    return static_cast<double>(seconds_of(each.run->started_at).count());
  });
}

std::vector<history_change> changes_in(const series_history& history, trends wanted) {
  const std::vector<history_point>& points = history.points;
  std::vector<double> values;
  std::vector<std::size_t> boundaries;
  for (std::size_t i = 0; i < points.size(); ++i) {
    values.push_back(points[i].value);
    if (i > 0 && !known_cause(points[i - 1], points[i]).empty()) boundaries.push_back(i);
  }
  std::vector<history_change> changes;
  for (const change_point& found :
       find_changes(values, history.margin, boundaries, wanted, seconds_of_points(points))) {
    if (std::abs(found.after - found.before) > ticks_of_no_change * history.resolution)
      changes.push_back({found, points[found.index].run, cause_of(found, points)});
  }
  return changes;
}

}  // namespace gpusweep
