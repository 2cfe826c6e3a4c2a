#pragma once

#include <string>

#include "kernel_spec/stage_scope.hpp"

namespace gpusweep {
namespace sdk {

// Throws std::invalid_argument unless the stage's `args` fit the parameters of the kernel in a
// plain program's PTX.
void require_signature(const std::string& ptx, const stage_scope& scope);

}  // namespace sdk
}  // namespace gpusweep
