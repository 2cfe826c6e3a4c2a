#pragma once

#include "explain/experiment_results.hpp"

namespace gpusweep {

// None unless the run has measured the device's roofs, and the cell has a kernel's time.
std::optional<placement> place_on_roofline(const measured_cell& cell,
                                           const experiment_results& all);

// On all of the cell's streams. 0 if it isn't known, as for a host function.
double blocks_in_flight(const measured_cell& cell);

}  // namespace gpusweep
