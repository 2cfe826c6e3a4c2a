#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/metric.hpp"
#include "model/results/status.hpp"

namespace gpusweep {

using fact_map = std::map<std::string, std::string>;

inline std::string fact_or_empty(const fact_map& facts, const std::string& key) {
  const auto found = facts.find(key);
  return found == facts.end() ? "" : found->second;
}

// The device's sensors, read just after one round of one cell. Every reading is optional.
struct telemetry {
  int round = 0;
  std::optional<double> sm_clock_mhz;
  std::optional<double> memory_clock_mhz;
  std::optional<double> temperature_c;
  std::optional<double> power_w;  // not of the cell's own work, so a run keeps only the highest
  std::string throttle;           // thermal, power or hardware; empty if it wasn't throttled
  std::string power_mode;

  [[nodiscard]] bool empty() const {
    return !sm_clock_mhz && !memory_clock_mhz && !temperature_c && !power_w && throttle.empty() &&
           power_mode.empty();
  }
};

// What a worker reports for one cell in one round.
struct round_outcome {
  static constexpr std::size_t most_parts = 20'000;

  cell_status status = cell_status::ok;
  std::string detail;
  fact_map facts;  // resolved_blocks, resolved_threads
  bool verified = true;
  std::map<std::string, std::vector<double>> samples;
  std::vector<metric> parts;  // each METRIC:PART among the samples, in the order of arrival
  std::map<std::string, std::vector<double>> series;
  std::map<std::string, std::string> attachments;
  telemetry sensors;
};

}  // namespace gpusweep
