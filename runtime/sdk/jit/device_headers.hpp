#pragma once

#include <map>
#include <string>

namespace gpusweep {
namespace sdk {

// The SDK's headers that an own kernel is compiled with, by the paths that include them.
const std::map<std::string, std::string>& device_headers();

// The headers of the C and C++ libraries that jit/device/standard.cuh stands in for.
const std::map<std::string, std::string>& standard_headers();

}  // namespace sdk
}  // namespace gpusweep
