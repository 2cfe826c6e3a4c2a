#include "sdk/compile/device_headers.hpp"

// The assembler copies each file in, so that CMake and deploy's Makefile need no step for it. It
// searches the compiler's include path.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define GPUSWEEP_EMBED(symbol, path)                                             \
  asm(".pushsection .rodata\n.global " #symbol "\n.hidden " #symbol "\n" #symbol \
      ":\n.incbin \"" path "\"\n.byte 0\n.popsection");                          \
  extern "C" __attribute__((visibility("hidden"))) const char symbol[]

GPUSWEEP_EMBED(gpusweep_handoff_text, "handoff/handoff.cuh");
GPUSWEEP_EMBED(gpusweep_traversal_text, "kernels/traversal.cuh");
GPUSWEEP_EMBED(gpusweep_timer_text, "sdk/cuda/global_timer.cuh");
GPUSWEEP_EMBED(gpusweep_control_text, "sdk/compile/device/control.hpp");
GPUSWEEP_EMBED(gpusweep_parameters_text, "sdk/compile/device/parameters.cuh");
GPUSWEEP_EMBED(gpusweep_stamps_text, "sdk/compile/device/stamps.cuh");
GPUSWEEP_EMBED(gpusweep_standard_text, "sdk/compile/device/standard.cuh");
GPUSWEEP_EMBED(gpusweep_wrappers_text, "sdk/compile/device/wrappers.cuh");
// NOLINTEND(bugprone-macro-parentheses)

namespace gpusweep {
namespace sdk {

const std::map<std::string, std::string>& device_headers() {
  static const std::map<std::string, std::string> all = {
      {"handoff/handoff.cuh", gpusweep_handoff_text},
      {"kernels/traversal.cuh", gpusweep_traversal_text},
      {"sdk/cuda/global_timer.cuh", gpusweep_timer_text},
      {"sdk/compile/device/control.hpp", gpusweep_control_text},
      {"sdk/compile/device/parameters.cuh", gpusweep_parameters_text},
      {"sdk/compile/device/stamps.cuh", gpusweep_stamps_text},
      {"sdk/compile/device/standard.cuh", gpusweep_standard_text},
      {"sdk/compile/device/wrappers.cuh", gpusweep_wrappers_text}};
  return all;
}

const std::map<std::string, std::string>& standard_headers() {
  static const std::map<std::string, std::string> all = [] {
    const std::string text = "#include <sdk/compile/device/standard.cuh>\n";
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
