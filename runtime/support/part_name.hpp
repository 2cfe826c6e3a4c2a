#pragma once

#include <string>

namespace gpusweep {
namespace sdk {

// What a traced kernel is called as a part: `void fx::blur<std::half>(float*)` is `fx::blur<half>`.
// Template arguments stay, since they are all that tells apart most of a library's kernels. A name
// of over 120 bytes is cut, and ends in a digest of the whole.
std::string part_name_of(const std::string& demangled);

}  // namespace sdk
}  // namespace gpusweep
