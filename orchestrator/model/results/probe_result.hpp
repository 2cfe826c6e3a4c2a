#pragma once

#include <string>
#include <vector>

#include "base/enum_names.hpp"
#include "model/results/round_outcome.hpp"
#include "model/target.hpp"
#include "protocol/agent.hpp"

namespace gpusweep {

using protocol::timing_hazard;

GPUSWEEP_ENUM(target_state, ready, busy, unusable, stale, not_deployed, unreachable);

struct probe_result {
  target where;
  target_state state = target_state::ready;
  std::string detail;  // why it isn't ready
  fact_map facts;
  telemetry sensors;
  std::vector<timing_hazard> hazards;
};

}  // namespace gpusweep
