#pragma once

#include "sdk/device_facts.hpp"

namespace gpusweep {
namespace sdk {

// The GPU that open_device() chose.
const device_facts& device();
int device_index();

}  // namespace sdk
}  // namespace gpusweep
