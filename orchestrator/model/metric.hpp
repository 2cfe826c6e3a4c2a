#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace gpusweep {

enum class direction : std::uint8_t { lower, higher, neither };
constexpr auto enum_names(direction /*tag*/) {
  return std::to_array<std::string_view>({"lower", "higher", "neither"});
}

struct metric {
  std::string name;
  std::string unit = "us";
  direction better = direction::lower;
  bool decides = false;  // a regression in it sets the exit status
  std::string description;
  bool traced = false;  // measured in a pass of its own, after all that the host times
};

}  // namespace gpusweep
