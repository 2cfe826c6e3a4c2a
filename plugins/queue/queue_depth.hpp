#pragma once

#include "sdk/cuda/check.hpp"

namespace gpusweep {
namespace sdk {

// How many launches the driver accepts on an idle stream, behind one long kernel, before a launch
// blocks. 0 if it never does.
unsigned measure_queue_depth(cudaStream_t stream);

}  // namespace sdk
}  // namespace gpusweep
