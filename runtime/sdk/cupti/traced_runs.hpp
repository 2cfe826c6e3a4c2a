#pragma once

#include <functional>
#include <vector>

#include "sdk/api/plugin.hpp"
#include "sdk/cupti/part_times.hpp"

namespace gpusweep {
namespace sdk {

// One reading for each run, in microseconds.
struct traced_runs {
  std::vector<double> traced_us;        // from the first kernel's start to the last one's end
  std::vector<double> start_delay_us;   // from the host's request to that start
  std::vector<double> finish_delay_us;  // from that end until the host knows
};

struct traced_loop : traced_runs {
  std::vector<part_samples> parts;
};

// What the tracer sees of one turn of a loop.
struct turn_outline {
  std::size_t preparing;  // kernels, as of restoring a buffer
  std::vector<activity> kernels;
};

turn_outline outline_of(const loop& turn);

// Takes a few more turns. The delays compare the host's clock with the
// device's, and are left out if that gives a negative one. Throws `unsupported` if the kernels
// can't be traced.
//
// Make the tracer before the workload: CUPTI may miss the kernels of a graph that is older.
traced_loop trace_runs(const settings& options, const loop& turn, const turn_outline& outline,
                       const part_naming& parts);

inline traced_loop trace_runs(const settings& options, const std::function<void()>& prepare,
                              const std::function<void()>& run,
                              const std::function<void()>& drain) {
  const loop turn = {prepare, run, drain, nullptr};
  return trace_runs(options, turn, outline_of(turn), part_naming());
}

}  // namespace sdk
}  // namespace gpusweep
