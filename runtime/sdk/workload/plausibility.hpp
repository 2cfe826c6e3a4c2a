#pragma once

#include <string>

#include "sdk/workload/device_facts.hpp"

namespace gpusweep {
namespace sdk {

// Why the device can't have moved `bytes` in that time, or nothing if it can. The bytes are all
// different ones, so at most the cache's size of them come from the cache.
std::string doubt_about_rate(double bytes, double microseconds, const device_facts& device);

}  // namespace sdk
}  // namespace gpusweep
