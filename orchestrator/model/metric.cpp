#include "model/metric.hpp"

#include "base/units.hpp"

namespace gpusweep {

direction direction_of(const std::string& unit) {
  const std::string whole = split_unit(unit).base;
  const std::vector<std::string> parts = split(whole, '/');
  const std::string above = split_unit(parts.front()).base;
  const std::string below = split_unit(parts.size() > 1 ? parts[1] : std::string()).base;
  const auto is_cost = [](const std::string& part) {
    return part == "us" || part == "J" || part == "W" || lower(part).starts_with("cycle");
  };
  if (below == "us" && above == "us") return direction::neither;
  if (is_cost(below) || whole == "Hz" || lower(whole).ends_with("fps") || lower(whole) == "qps" ||
      lower(whole) == "iops")
    return direction::higher;
  return is_cost(above) ? direction::lower : direction::neither;
}

}  // namespace gpusweep
