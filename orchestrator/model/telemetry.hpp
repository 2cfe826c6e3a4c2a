#pragma once

#include <optional>
#include <string>

namespace gpusweep {

// The device's sensors, read just after one round of one cell. Every reading is optional.
struct telemetry {
  int round = 0;
  std::optional<double> sm_clock_mhz;
  std::optional<double> memory_clock_mhz;
  std::optional<double> temperature_c;
  std::optional<double> power_w;
  std::string throttle;  // thermal, power or hardware; empty if it wasn't throttled
  std::string power_mode;

  [[nodiscard]] bool empty() const {
    return !sm_clock_mhz && !memory_clock_mhz && !temperature_c && !power_w && throttle.empty() &&
           power_mode.empty();
  }
};

}  // namespace gpusweep
