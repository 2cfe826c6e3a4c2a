#pragma once

#include <string>

namespace gpusweep {
namespace sdk {

// Records all that this process does with CUDA into a file in that directory
// (protocol/records.hpp). It writes ten times a second, so its memory doesn't grow, and a process
// that crashes leaves most of its records. Call it once, while the driver starts.
void record_process(const std::string& directory);

}  // namespace sdk
}  // namespace gpusweep
