#pragma once

#include <cstdint>

namespace gpusweep {
namespace sdk {

// The __global__ functions that the SDK puts around a kernel's one body.
enum class wrapper : std::uint8_t {
  plain,
  fused,     // runs it several times in one launch
  stamped,   // records when and where each block ran
  flagged,   // tells the host through mapped memory when all blocks have finished
  resident,  // stays on the device, and runs it whenever the host asks
};

// Whether one launch runs the body more than once.
inline bool loops(wrapper which) {
  return which == wrapper::fused || which == wrapper::resident;
}

}  // namespace sdk
}  // namespace gpusweep
