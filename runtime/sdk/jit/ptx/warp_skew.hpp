#pragma once

#include <string>

#include "kernel_spec/pipeline.hpp"

namespace gpusweep {
namespace sdk {

// The PTX of one kernel in which warps pause at random, as they start and after each barrier. A
// right kernel gives the same results so. One that lacks a barrier hides that while its warps keep
// in step, and no longer can. Its asynchronous copies come late too (late_copies.hpp). For the aim
// `atomics`, warps also pause after each of those. Empty if the kernel has nothing to bring out.
std::string with_skewed_warps(const std::string& ptx, const std::string& entry, skew_aim aim);

}  // namespace sdk
}  // namespace gpusweep
