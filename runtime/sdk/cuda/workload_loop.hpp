#pragma once

#include "sdk/api/plugin.hpp"
#include "sdk/cuda/workload.hpp"

namespace gpusweep {
namespace sdk {

// An offer_loop() for a plugin that measures a `workload`. A turn is one launch on each stream,
// with the data in place, and with `cache: cold` after a flush.
void offer_workload(const cell& cell, recorder& out, const loop_watcher& watch);

// A plugin defines this if its samples do more between two streams' launches than to start them. It
// does what one sample does, with `launch` in place of each stream's launch, and waits for the end.
// A timeline takes its blocks from it.
using stream_launcher = std::function<void(std::size_t stream)>;
__attribute__((weak)) void run_pattern(const cell& cell, workload& work,
                                       const stream_launcher& launch);

}  // namespace sdk
}  // namespace gpusweep
