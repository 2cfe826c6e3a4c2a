#pragma once

#include <vector>

#include "sdk/cuda/timers/gated_timer.hpp"

namespace gpusweep {
namespace sdk {

// Readings of what one more launch on each stream adds to a graph of them. Each is the slope
// between a shorter graph and a longer one, so what starting and timing a graph costs cancels.
// `once_us` is about how long one launch takes.
//
// There are none where the launches can't follow each other in a graph: on an old toolkit, for a
// function that can't be captured, for a subject that resets its buffers, and for one whose cost
// comes only every so many runs.
std::vector<double> batch_times_us(workload& work, gated_timer& timer, double once_us,
                                   const settings& options);

}  // namespace sdk
}  // namespace gpusweep
