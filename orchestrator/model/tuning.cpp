#include "model/tuning.hpp"

#include <fmt/format.h>

#include "base/quantity.hpp"

namespace gpusweep {

tuning_budget tuning_budget::parse(std::string_view text) {
  constexpr std::int64_t most_tried = 100'000;
  const auto parts = split_quantity(text);
  if (parts && microseconds_per(parts->unit)) {
    const std::chrono::nanoseconds time = parse_duration(text);
    if (time.count() > 0) return {most_tried, time};
  } else if (parts && (parts->unit.empty() || parts->unit == "cells") && parts->number >= 1 &&
             parts->number <= most_tried && parts->number == std::floor(parts->number)) {
    return {static_cast<std::size_t>(parts->number), {}};
  }
  throw input_error(fmt::format("a budget is a time, like 2min, or from 1 to {} cells, not {}",
                                most_tried, json_quote(text)));
}

std::string tuning_budget::text() const {
  return time.count() > 0 ? duration_text(time) : fmt::format("{} cells", cells);
}

bool search_record::holds(const value_map& values) const {
  return std::ranges::all_of(parse_settings(fixed), [&](const auto& each) {
    const auto own = values.find(each.first);
    return own == values.end() || own->second == each.second;
  });
}

std::string search_record::title() const {
  const std::string own = values_named(parse_settings(fixed), sizes);
  return own.empty() ? experiment : experiment + ", " + own;
}

std::string values_named(const value_map& values, const std::string& names) {
  cell chosen;
  for (const std::string& name : split(names, ',')) {
    if (const auto own = values.find(name); own != values.end())
      chosen.settings.push_back(
          std::make_shared<const setting>(setting{name, own->second, "", ""}));
  }
  return chosen.settings.empty() ? "" : chosen.settings_text();
}

}  // namespace gpusweep
