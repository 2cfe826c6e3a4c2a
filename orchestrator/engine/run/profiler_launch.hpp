#pragma once

#include "engine/workspace.hpp"
#include "experiment/experiment_file.hpp"
#include "targets/transport.hpp"

namespace gpusweep {

// Runs one cell's kernels on this machine twice, the second time between the marks that start and
// stop a profiler. It times nothing and stores nothing. Gives why it couldn't, or else "".
std::string launch_for_profiler(const target& where, const experiment& planned, const cell& which,
                                const notifier& notify);

}  // namespace gpusweep
