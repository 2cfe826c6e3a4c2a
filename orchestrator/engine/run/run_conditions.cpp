#include "engine/run/run_conditions.hpp"

#include <fmt/format.h>
#include <utility>

#include "analysis/sensor_facts.hpp"

namespace gpusweep {

// Most machines never lock their clocks, and a warning that always comes isn't read.
void run_conditions::take_hazards(const std::vector<timing_hazard>& all) {
  std::vector<std::string> kinds;
  for (const timing_hazard& each : all) {
    if (each.kind != "clocks") say_(fmt::format("warning: {}; {}", each.problem, each.fix));
    if (std::ranges::find(kinds, each.kind) == kinds.end()) kinds.push_back(each.kind);
  }
  if (!kinds.empty()) facts_["spoilers"] = join(kinds, ", ");
}

void run_conditions::require_power_mode(const std::string& now) const {
  const std::string& began = run_->power_mode;
  if (began.empty() || now.empty() || began == now) return;
  throw environment_error(
      fmt::format("the run began in power mode {}, but the target is now in {}", began, now));
}

void run_conditions::take_device(const fact_map& facts) {
  const std::string hardware = hardware_of(facts);
  if (!run_->hardware.empty() && run_->hardware != hardware) {
    throw environment_error(
        fmt::format("the run began on {}, but the target is now {}", run_->hardware, hardware));
  }
  run_->hardware = hardware;
  device_ = facts;
  if (const auto mode = facts.find("power_mode"); mode != facts.end()) {
    require_power_mode(mode->second);
    run_->power_mode = mode->second;
  }
}

// NVML gives the mean of the last second, and a board's sensor is read once the cell has ended.
void run_conditions::take_sensors(telemetry& read) {
  highest_power_w_ = std::max(highest_power_w_, std::exchange(read.power_w, {}));
  require_power_mode(read.power_mode);
}

fact_map run_conditions::take_pass(const round_outcome& outcome) {
  fact_map added;
  for (const auto& [name, value] : outcome.facts) {
    if (name.starts_with("run.") && facts_.emplace(name.substr(4), value).second)
      added.emplace(name.substr(4), value);
    if (name == "warning" && warnings_.insert(value).second) say_("warning: " + value);
  }
  return added;
}

fact_map run_conditions::facts_of(const run_record& stored) const {
  fact_map facts = sensor_facts(stored);
  facts.insert(facts_.begin(), facts_.end());
  if (highest_power_w_) facts["power_w"] = fmt::format("{:.5g}", *highest_power_w_);
  return facts;
}

}  // namespace gpusweep
