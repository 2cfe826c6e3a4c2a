#include "agent/sensors.hpp"

namespace gpusweep {
namespace agent {

std::vector<timing_hazard> cpu_hazards(const std::string& root) {
  for (const std::string& core : matching(root, "sys/devices/system/cpu/cpu[0-9]*/cpufreq")) {
    const std::string governor = read_text(core + "/scaling_governor");
    if (governor != "performance" &&
        read_number(core + "/scaling_min_freq") < read_number(core + "/scaling_max_freq")) {
      return {timing_hazard{"clocks",
                            "the CPU's clock follows its load (governor " + governor + ")",
                            "echo performance | sudo tee "
                            "/sys/devices/system/cpu/cpu*/cpufreq/scaling_governor"}};
    }
  }
  return {};
}

}  // namespace agent
}  // namespace gpusweep
