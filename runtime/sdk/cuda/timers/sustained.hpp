#pragma once

#include "sdk/cuda/workload.hpp"

namespace gpusweep {
namespace sdk {

// Leaves the observer below what it needs to pass over a cell that can't make the device throttle.
void describe_load(const cell& cell, workload& work, double run_us, const recorder& out);

// Records sustained_time, if the device slows down under the cell's loop, or the option `stated` is
// set.
void observe_sustained(const cell& cell, recorder& out);

}  // namespace sdk
}  // namespace gpusweep
