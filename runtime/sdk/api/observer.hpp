#pragma once

#include <string>
#include <vector>

#include "sdk/api/plugin.hpp"

namespace gpusweep {
namespace sdk {

// An observer takes one pass over a cell, after all of a worker's timed rounds, so it may slow the
// process down. It starts its instrument, runs the plugin under it through measure() or
// offer_loop() (plugin.hpp), and records what it saw. Of its metrics, those that the manifest lists
// for its pass are kept. If it throws, the cell stays ok and the run says why the pass gave
// nothing.
using observer = void (*)(const cell& cell, recorder& out);

// A backend adds its observers when it opens the device. `pass` is a name from the orchestrator's
// model/pass.cpp, and a later observer of that name replaces the earlier one. A plugin adds its own
// in prepare_process(), and they outlast the backend's: after a crash or an interruption, a pass is
// taken by a worker that has measured nothing.
void add_observer(const std::string& pass, observer take_pass);

// The metrics that are wanted of this pass.
std::vector<std::string> wanted_metrics(const cell& cell);

// Hands the cell's loop to `watch`. Throws `unsupported` if it has none.
void watch_loop(const cell& cell, recorder& out, const loop_watcher& watch);

}  // namespace sdk
}  // namespace gpusweep
