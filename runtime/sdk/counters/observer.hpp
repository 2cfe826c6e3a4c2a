#pragma once

#include "sdk/api/recorder.hpp"

namespace gpusweep {
namespace sdk {

// The observer of the pass `counters`, on the CUDA device of that number. It records the wanted
// metrics for one turn of the plugin's loop, and for each of its parts.
void observe_counters(const cell& cell, recorder& out, int device_number);

}  // namespace sdk
}  // namespace gpusweep
