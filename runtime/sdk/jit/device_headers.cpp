#include "sdk/jit/device_headers.hpp"

#include "support/embed.hpp"

GPUSWEEP_EMBED(gpusweep_handoff_text, "handoff/handoff.cuh");
GPUSWEEP_EMBED(gpusweep_traversal_text, "kernels/traversal.cuh");
GPUSWEEP_EMBED(gpusweep_timer_text, "sdk/workload/global_timer.cuh");
GPUSWEEP_EMBED(gpusweep_call_text, "sdk/jit/device/call.cuh");
GPUSWEEP_EMBED(gpusweep_control_text, "sdk/jit/device/control.hpp");
GPUSWEEP_EMBED(gpusweep_parameters_text, "sdk/jit/device/parameters.cuh");
GPUSWEEP_EMBED(gpusweep_stamps_text, "sdk/jit/device/stamps.cuh");
GPUSWEEP_EMBED(gpusweep_standard_text, "sdk/jit/device/standard.cuh");
GPUSWEEP_EMBED(gpusweep_wrappers_text, "sdk/jit/device/wrappers.cuh");

namespace gpusweep {
namespace sdk {

const std::map<std::string, std::string>& device_headers() {
  static const std::map<std::string, std::string> all = {
      {"handoff/handoff.cuh", gpusweep_handoff_text},
      {"kernels/traversal.cuh", gpusweep_traversal_text},
      {"sdk/workload/global_timer.cuh", gpusweep_timer_text},
      {"sdk/jit/device/call.cuh", gpusweep_call_text},
      {"sdk/jit/device/control.hpp", gpusweep_control_text},
      {"sdk/jit/device/parameters.cuh", gpusweep_parameters_text},
      {"sdk/jit/device/stamps.cuh", gpusweep_stamps_text},
      {"sdk/jit/device/standard.cuh", gpusweep_standard_text},
      {"sdk/jit/device/wrappers.cuh", gpusweep_wrappers_text}};
  return all;
}

const std::map<std::string, std::string>& standard_headers() {
  static const std::map<std::string, std::string> all = [] {
    const std::string text = "#include <sdk/jit/device/standard.cuh>\n";
    std::map<std::string, std::string> made = {
        {"cuda.h", text}, {"cuda_runtime.h", text}, {"device_launch_parameters.h", text}};
    for (const std::string name :
         {"assert", "float", "limits", "math", "stddef", "stdint", "stdio", "stdlib", "string"}) {
      made[name + ".h"] = made["c" + name] = text;
    }
    return made;
  }();
  return all;
}

}  // namespace sdk
}  // namespace gpusweep
