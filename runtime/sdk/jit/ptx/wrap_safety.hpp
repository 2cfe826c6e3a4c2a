#pragma once

#include "sdk/jit/compiler.hpp"
#include "sdk/workload/grid.hpp"
#include "sdk/workload/wrapper.hpp"

// Whether an own kernel may become the body of a wrapper. Both throw `unsupported` with the
// cause.
namespace gpusweep {
namespace sdk {

// A thread that returns from a kernel no longer counts at barriers. One that returns from a body
// still does, and those that wait for it would wait for ever. `is_folded` says that not all blocks
// of the grid are on the device at once.
void require_wrappable(const compiled_program& plain, const dimensions& threads, wrapper which,
                       bool is_folded);

// For a wrapper that loops, whose inputs change while it runs.
void require_coherent_loads(const compiled_program& wrapped);

}  // namespace sdk
}  // namespace gpusweep
