#pragma once

#include <vector>

#include "sdk/api/plugin.hpp"
#include "sdk/cupti/part_times.hpp"

namespace gpusweep {
namespace sdk {

// One reading for each run, in microseconds.
struct traced_loop {
  std::vector<double> traced_us;        // from the first kernel's start to the last one's end
  std::vector<double> start_delay_us;   // from the host's request to that start
  std::vector<double> finish_delay_us;  // from that end until the host knows
  std::vector<part_samples> parts;
};

// What the tracer sees of one turn of a loop.
struct turn_outline {
  std::size_t preparing;  // kernels, as of restoring a buffer
  std::vector<trace_event> kernels;
};

turn_outline outline_of(const loop& turn);

// Takes a few more turns. The delays compare the host's clock with the
// device's, and are left out if that gives a negative one. Throws `unsupported` if the kernels
// can't be traced.
//
// Make the tracer before the workload: CUPTI may miss the kernels of a graph that is older.
traced_loop trace_runs(const settings& options, const loop& turn, const turn_outline& outline,
                       const part_naming& parts);

}  // namespace sdk
}  // namespace gpusweep
