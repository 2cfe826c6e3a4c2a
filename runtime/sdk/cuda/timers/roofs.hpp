#pragma once

#include "sdk/api/recorder.hpp"

namespace gpusweep {
namespace sdk {

// Reports the best that the device does today, as the run's facts roof_bandwidth (GB/s),
// roof_flops (GFLOP/s of float arithmetic) and launch_cost_us. It takes a few milliseconds.
void measure_roofs(const recorder& out);

}  // namespace sdk
}  // namespace gpusweep
