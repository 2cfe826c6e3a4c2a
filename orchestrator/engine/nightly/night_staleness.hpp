#pragma once

#include "analysis/history/night.hpp"
#include "engine/workspace.hpp"
#include "experiment/experiment_file.hpp"
#include "store/reading/past_reader.hpp"

namespace gpusweep {

// A cell may pass only because it has used a cache, an installed copy or a server that is older
// than a change since the last night. This observes the cells that raise no alarm, and adds those
// to the run's changes as `not_compared`. Gives why that couldn't be done, or nothing.
std::string find_stale_cells(workspace& here, const target& where,
                             const std::vector<experiment>& experiments, past_reader& past,
                             run_record& tonight);

}  // namespace gpusweep
