#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "protocol/agent.hpp"
#include "support/system_files.hpp"

namespace gpusweep {
namespace agent {

using facts = std::map<std::string, std::string>;

using protocol::timing_hazard;
using sdk::first_number;
using sdk::matching;
using sdk::number_text;
using sdk::read_number;
using sdk::read_text;

// One device's sensors. They only read, and every reading is optional.
class sensors {
 public:
  virtual ~sensors() = default;

  // What holds for a whole run. `gpu_uuid` and `gpu_index` name the physical GPU.
  virtual facts identity() const { return {}; }

  // Of sm_clock_mhz, memory_clock_mhz, temperature_c, power_w, throttle and power_mode.
  virtual facts read() const { return {}; }

  // To be asked while no worker has the device open.
  virtual std::vector<timing_hazard> hazards() const { return {}; }
};

// Null unless the tree under `root` is a Jetson's.
std::unique_ptr<sensors> open_tegra_sensors(const std::string& root);

// Null without NVML, or if it can't tell which GPU the CUDA device number means.
std::unique_ptr<sensors> open_nvml_sensors(int cuda_device);

std::vector<timing_hazard> cpu_hazards(const std::string& root);

// Leaves out NaN.
inline void add_reading(facts& to, const char* name, double value) {
  if (!std::isnan(value)) to[name] = number_text(value);
}

}  // namespace agent
}  // namespace gpusweep
