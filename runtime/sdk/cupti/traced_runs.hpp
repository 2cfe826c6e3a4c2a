#pragma once

#include <functional>
#include <vector>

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

// Takes a few turns of a `loop` (api/plugin.hpp). The delays compare the host's clock with the
// device's, and are left out if that gives a negative one. Throws `unsupported` if the kernels
// can't be traced.
//
// Make the tracer before the workload: CUPTI may miss the kernels of a graph that is older.
traced_loop trace_runs(const settings& options, const std::function<void()>& prepare,
                       const std::function<void()>& run, const std::function<void()>& drain,
                       const part_naming& parts = part_naming());

}  // namespace sdk
}  // namespace gpusweep
