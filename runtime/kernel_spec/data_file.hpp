#pragma once

#include <cstddef>
#include <string>

#include "sdk/workload/element.hpp"

namespace gpusweep {
namespace sdk {

// Where the values start in a file's bytes: after the header of a .npy file, else at 0. Throws
// std::invalid_argument unless they are whole elements of `type`, little-endian and in C order.
std::size_t values_offset(const std::string& path, const std::string& bytes, element_type type);

}  // namespace sdk
}  // namespace gpusweep
