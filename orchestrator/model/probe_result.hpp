#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "model/round_outcome.hpp"
#include "model/target.hpp"

namespace gpusweep {

// Something that would spoil a measurement, and what to do about it.
struct spoiler {
  std::string kind;  // clocks, process or heat
  std::string problem;
  std::string fix;
};

enum class target_state : std::uint8_t { ready, busy, unusable, stale, not_deployed, unreachable };
constexpr auto enum_names(target_state /*tag*/) {
  return std::to_array<std::string_view>(
      {"ready", "busy", "unusable", "stale", "not_deployed", "unreachable"});
}

struct probe_result {
  target where;
  target_state state = target_state::ready;
  std::string detail;  // why it isn't ready
  fact_map facts;
  telemetry sensors;
  std::vector<spoiler> spoilers;
};

}  // namespace gpusweep
