#pragma once

#include <string>

namespace gpusweep {
namespace sdk {

// PTX in which some of the copies that an `mbarrier` tracks are held back until a thread of their
// block waits for that barrier, and that thread makes them. A kernel that reads a tile before its
// wait then no longer finds it there. No wait lasts for ever because of that: a thread also makes
// all copies that are old when it waits, and all of its block's when it ends.
std::string with_held_copies(const std::string& ptx);

}  // namespace sdk
}  // namespace gpusweep
