#pragma once

#include <set>

#include "model/results/run.hpp"
#include "targets/agent_client.hpp"

namespace gpusweep {

// What a run learns about its machine as it goes. It warns of hazards, and throws environment_error
// once the device or the power mode isn't the one that the run began with.
class run_conditions {
 public:
  // It fills in the run's hardware and power mode.
  run_conditions(run_info& run, notifier say) : run_(&run), say_(std::move(say)) {}

  void take_hazards(const std::vector<timing_hazard>& all);
  void take_device(const fact_map& facts);

  // It takes away the reading of power, which says nothing of the cell.
  void take_sensors(telemetry& read);

  // Gives the facts about the run that are new.
  fact_map take_pass(const round_outcome& outcome);

  [[nodiscard]] const fact_map& device() const { return device_; }
  [[nodiscard]] bool is_jetson() const {
    return device_.contains("l4t") || device_.contains("board");
  }

  // For a run whose rounds are all stored.
  [[nodiscard]] fact_map facts_of(const run_record& stored) const;

 private:
  void require_power_mode(const std::string& now) const;

  run_info* run_;
  notifier say_;
  fact_map device_;
  fact_map facts_;
  std::set<std::string> warnings_;
  std::optional<double> highest_power_w_;
};

}  // namespace gpusweep
