#pragma once

#include <vector>

#include "sdk/jit/ptx/ptx.hpp"

namespace gpusweep {
namespace sdk {

// For each block that ends in a choice, the blocks that may run before its paths meet again. It is
// among them itself if it decides whether a loop goes on.
std::vector<std::vector<std::size_t>> dependent_blocks(const ptx_function& function);

}  // namespace sdk
}  // namespace gpusweep
