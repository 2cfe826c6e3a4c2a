#pragma once

#include <string>
#include <vector>

#include "sdk/api/recorder.hpp"
#include "sdk/cupti/tracer.hpp"

namespace gpusweep {
namespace sdk {

struct part_samples {
  std::string name;
  std::vector<double> times_us;
};

// The part of each kernel, or nothing if the cell has none.
std::vector<std::string> parts_of(const std::vector<trace_event>& kernels, std::size_t in_run,
                                  const part_naming& naming);

// For each part, in the order of their first kernels, and for each run, the microseconds during
// which at least one of the part's kernels ran.
// `kernels` are sorted by start, and each run has `in_run` of them.
//
// A trace doesn't say which stage a kernel is, but a stream runs them in order. If the kernels
// don't fit that order, as when a plugin fuses the stages, there are no parts.
std::vector<part_samples> part_times(const std::vector<trace_event>& kernels, std::size_t in_run,
                                     const part_naming& naming);

}  // namespace sdk
}  // namespace gpusweep
