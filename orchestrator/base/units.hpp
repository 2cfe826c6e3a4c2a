#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace gpusweep {

// A unit as a multiple of a plain one: "GB/s" is 1e9 of "B/s", and "msec" 1e3 of "us".
struct unit_parts {
  double factor = 1;
  std::string base;
};

// A unit that isn't known is its own base.
unit_parts split_unit(std::string_view unit);

// What a figure in `from` is multiplied by to be in `to`, if both measure the same thing.
std::optional<double> unit_factor(std::string_view from, std::string_view to);

}  // namespace gpusweep
