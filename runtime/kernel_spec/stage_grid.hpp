#pragma once

#include "kernel_spec/stage_scope.hpp"

namespace gpusweep {
namespace sdk {

// A kernel that checks another keeps to the default grid, so that a fault of the cell's grid shows.
inline grid_request reference_request() {
  return {{}, {256}, 0};
}

// The dynamic shared memory that a stage needs with blocks of this shape.
std::uint64_t shared_bytes_of(const stage_scope& scope, const dimensions& threads);

// The stage's own `blocks` and `threads` where it has them, else those of `request`. Throws
// `unsupported` beyond a limit: unlike a built-in kernel, a user's may not stride over its data.
grid resolve_stage_grid(const stage_scope& scope, grid_request request, const kernel_limits& limits,
                        const device_facts& device);

}  // namespace sdk
}  // namespace gpusweep
