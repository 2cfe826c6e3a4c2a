#pragma once

#include <string>

namespace gpusweep {
namespace sdk {

// The body of a kernel in PTX, without its outer braces, in which half of the warps make each
// `cp.async` as late as they may: at the wait that covers it. A kernel that reads a tile before its
// wait usually finds it there all the same, and then no longer does.
std::string with_late_copies(const std::string& body);

}  // namespace sdk
}  // namespace gpusweep
