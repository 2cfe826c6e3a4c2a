#pragma once

#include <string>

namespace gpusweep {
namespace sdk {

// PTX in which half of the warps make each `cp.async`, and each bulk store, as late as they may: at
// the wait that covers it. A kernel that reads a tile before its wait usually finds it there all
// the same, and one that refills a tile usually finds it gone. Here they no longer do.
std::string with_late_copies(const std::string& ptx);

}  // namespace sdk
}  // namespace gpusweep
