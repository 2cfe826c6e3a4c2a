#include "model/metric.hpp"

#include <algorithm>

#include "base/units.hpp"

namespace gpusweep {
namespace {

// Such as fps, kqps or GUPS, which say "per second" without a slash.
bool is_short_rate(const std::string& unit) {
  const std::string word = lower(unit);
  const auto is_listed = [](const std::string& name) {
    return std::string_view(" qps tps rps ips sps pps eps wps bps ups iops lups tpm qpm ")
               .find(' ' + name + ' ') != std::string_view::npos;
  };
  return word.ends_with("fps") || is_listed(word) ||
         (word.find_first_of("kmg") == 0 && is_listed(word.substr(1)));
}

}  // namespace

namespace {

// Fewer of these are better, also in each second.
bool names_mishap(const std::string& words) {
  constexpr std::string_view all =
      " abort aborts collision collisions conflict conflicts crash crashes defect defects drop "
      "dropped drops err error errors errs eviction evictions fail failed fails failure failures "
      "fault faults loss losses lost miss missed misses mispredict mispredictions perplexity "
      "rejected rejection retransmits retries retry stall stalls timeout timeouts ";
  return std::ranges::any_of(
      split(replace_all(lower(words), " ", "_"), '_'),
      [&](const auto& each) { return all.find(' ' + each + ' ') != std::string_view::npos; });
}

}  // namespace

direction direction_of(const std::string& unit) {
  const std::string whole = split_unit(replace_all(unit, " per ", "/")).base;
  const std::vector<std::string> parts = split(whole, '/');
  const std::string above = split_unit(parts.front()).base;
  const std::string below = split_unit(parts.size() > 1 ? parts[1] : std::string()).base;
  const auto is_cost = [](const std::string& part) {
    return part == "us" || part == "J" || part == "W" || lower(part).starts_with("cycle");
  };
  if (below == "us" && above == "us") return direction::neither;
  if ((is_cost(below) || below == "hr" || below == "day") && names_mishap(parts.front()))
    return direction::lower;
  if (is_cost(below) || whole == "Hz" || is_short_rate(whole) || below == "hr" || below == "day")
    return direction::higher;
  return is_cost(above) ? direction::lower : direction::neither;
}

}  // namespace gpusweep
