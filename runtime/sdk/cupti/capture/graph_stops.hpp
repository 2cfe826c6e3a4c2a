#pragma once

#include "sdk/cupti/capture/launch_taker.hpp"

#ifdef GPUSWEEP_HAS_CAPTURE
namespace gpusweep {
namespace sdk {

// Puts a function of the host before and after each wanted kernel of a graph, in which that kernel
// is taken when its turn has come. Gives them, so that they can be removed from the program's graph
// once its executable form has been made.
std::vector<CUgraphNode> add_stops(CUgraph graph, CUcontext context, launch_taker& taker);

// After a graph's launch into that stream. A copy that the program began behind the graph would
// hold the driver's buffers, which a stop needs to read memory.
void await_stops(CUstream stream);

}  // namespace sdk
}  // namespace gpusweep
#endif
