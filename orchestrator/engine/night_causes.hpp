#pragma once

#include "engine/parallel_runs.hpp"

namespace gpusweep {

// Says of each regression among the run's changes whether the code or the machine is behind it. It
// measures the last good commit again beside the working tree, and bisects for as long as
// gpusweep.yaml allows. What goes wrong on the way leaves the cause unknown, with the reason.
void find_causes(workspace& here, shared_database& store, const target& where,
                 const std::vector<experiment>& experiments, run_record& tonight);

}  // namespace gpusweep
