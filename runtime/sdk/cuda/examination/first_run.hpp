#pragma once

#include "sdk/cuda/examination/rehearsal.hpp"

namespace gpusweep {
namespace sdk {

// Runs it once. The device reports a fault by a bare code, so this adds what the kernel's code and
// the driver's output tell of the cause.
void take_first_run(const rehearsal& trial);

}  // namespace sdk
}  // namespace gpusweep
