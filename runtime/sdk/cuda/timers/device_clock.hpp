#pragma once

#include <cstdint>

namespace gpusweep {
namespace sdk {

// The global timer counts nanoseconds in steps of 32 on recent cards, but its step and even its
// rate differ on others.
struct device_clock {
  double ticks_per_ns;
  double step_ns;
};

// Measured on first use, in about two milliseconds.
const device_clock& calibrated_clock();

// Throws `unsupported` if the timer is too coarse for so short a time.
std::uint64_t ticks_in(std::uint64_t nanoseconds);

}  // namespace sdk
}  // namespace gpusweep
