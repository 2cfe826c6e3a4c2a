#pragma once

#include <cstddef>
#include <string>

namespace gpusweep {
namespace sdk {

// The bytes of local arrays that the PTX declares in this kernel, and in all the functions that it
// might call. What else the finished kernel keeps in local memory is spilled registers.
std::size_t declared_stack_bytes(const std::string& ptx, const std::string& entry);

}  // namespace sdk
}  // namespace gpusweep
