#pragma once

#include <cstdint>

namespace gpusweep {
namespace sdk {

// The device's wall clock, the same on every SM. Nominally nanoseconds; see device_clock.hpp.
__device__ inline std::uint64_t global_timer() {
  unsigned long long ticks = 0;  // NOLINT(misc-const-correctness): the asm writes it
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(ticks));
  return ticks;
}

}  // namespace sdk
}  // namespace gpusweep
