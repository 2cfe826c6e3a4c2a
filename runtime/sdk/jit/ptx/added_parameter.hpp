#pragma once

#include <string>

namespace gpusweep {
namespace sdk {

// Hands a 64-bit register of this name down to every function that the PTX defines. Each kernel
// must declare it.
std::string with_added_parameter(const std::string& ptx, const std::string& name);

}  // namespace sdk
}  // namespace gpusweep
