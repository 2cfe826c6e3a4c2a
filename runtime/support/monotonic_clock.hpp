#pragma once

#include <cstdint>
#include <ctime>

namespace gpusweep {
namespace sdk {

// All processes of a machine agree on it, whichever C++ library each has.
inline std::int64_t monotonic_ns() {
  timespec now = {};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return static_cast<std::int64_t>(now.tv_sec) * 1000000000 + now.tv_nsec;
}

}  // namespace sdk
}  // namespace gpusweep
