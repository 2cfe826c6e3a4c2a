#pragma once

#include <string>
#include <string_view>

// METRIC:PART is a metric of one part of a cell: a stage, a kernel or a benchmark. The part's own
// name may hold further colons.
namespace gpusweep {

// Where a part has this metric, its times are those of one launch.
inline constexpr std::string_view launch_count_metric = "launches";

// The name without its part.
inline std::string_view whole_of(std::string_view metric_name) {
  return metric_name.substr(0, metric_name.find(':'));
}

// Empty for a metric of the whole cell.
inline std::string_view part_of(std::string_view metric_name) {
  const std::size_t colon = metric_name.find(':');
  return colon == std::string_view::npos ? "" : metric_name.substr(colon + 1);
}

inline std::string metric_of_part(std::string_view whole, std::string_view part) {
  return std::string(whole).append(":").append(part);
}

}  // namespace gpusweep
