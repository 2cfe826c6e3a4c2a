#pragma once

#include <string>

#include "kernel_spec/pipeline.hpp"

namespace gpusweep {
namespace sdk {

// The PTX of one kernel in which warps pause at random, as they start and after each barrier. A
// right kernel gives the same results so. One that lacks a barrier hides that while its warps keep
// in step, and no longer can. Its asynchronous copies come late too (late_copies.hpp and
// held_copies.hpp). For the aim `atomics`, warps also pause after each of those. Without an entry,
// it has all of a host function's kernels. Empty if there is nothing to bring out.
std::string with_skewed_warps(const std::string& ptx, const std::string& entry, skew_aim aim);

// Limits the registers of each kernel that states no bounds, so that such a block fits.
std::string with_room_for(const std::string& ptx, std::uint64_t threads);

}  // namespace sdk
}  // namespace gpusweep
