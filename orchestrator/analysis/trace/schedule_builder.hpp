#pragma once

#include "analysis/trace/schedule.hpp"

namespace gpusweep {

// Played without an edit, it ends when the trace does, less the tracer's own cost.
// `device_threads` is how many threads a device holds at once.
schedule schedule_of(const trace& recorded, double device_threads);

}  // namespace gpusweep
