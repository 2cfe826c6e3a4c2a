#pragma once

#include <string>

#include "sdk/program/execution.hpp"

namespace gpusweep {
namespace sdk {

// The directory in which the job's program starts. The first cell that needs a copy lays it out
// under `scratch` and builds it, and the others find it there. Throws std::runtime_error if its
// build failed, now or before.
std::string prepare_copy(const program_job& job, const std::string& scratch,
                         const executor& starter);

}  // namespace sdk
}  // namespace gpusweep
