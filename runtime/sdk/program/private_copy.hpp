#pragma once

#include <set>
#include <string>

#include "sdk/program/execution.hpp"

namespace gpusweep {
namespace sdk {

// The directory in which the job's program starts. The first cell that needs a copy lays it out
// under the option `scratch` and builds it, and the others find it there. The copies that were used
// longest ago make way when the disk runs low, and for a `trial` when there are more than a few.
// It holds nothing that another cell's program has written, and this cell's files unless they too
// have made way.
// A copy is built again if another build has replaced what its program uses outside of it. The pass
// `build` may leave it unbuilt, and then gives nothing.
// Throws std::runtime_error if its build failed, now or before, and machine_fault.
std::string prepare_copy(const program_job& job, const settings& options, const executor& starter);

// Puts the job's files, less those paths, at `root`, and gives the directory to start in.
std::string lay_out_copy(const program_job& job, const std::string& root,
                         const std::set<std::string>& withheld);

}  // namespace sdk
}  // namespace gpusweep
