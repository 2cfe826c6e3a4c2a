#pragma once

#include <string>

namespace gpusweep {
namespace sdk {

// Takes the launches that the folder's list asks for (protocol/capture.hpp) out of this process.
// Call it once, while the driver starts. It throws if CUPTI can't be used.
void capture_launches(const std::string& directory);

}  // namespace sdk
}  // namespace gpusweep
