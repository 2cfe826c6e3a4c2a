#pragma once

#include "sdk/api/plugin.hpp"

namespace gpusweep {
namespace sdk {

// An offer_loop() for a plugin that measures a `workload`. A turn is one launch on each stream,
// with the data in place, and with `cache: cold` after a flush.
void offer_workload(const cell& cell, recorder& out, const loop_watcher& watch);

}  // namespace sdk
}  // namespace gpusweep
