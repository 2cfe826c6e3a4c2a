#pragma once

#include "sdk/workload/device_facts.hpp"

namespace gpusweep {
namespace sdk {

// The GPU that open_device() chose.
const device_facts& device();
int device_index();

// Adds the observer of each pass that a GPU can take. open_device() calls it.
void add_device_observers();

}  // namespace sdk
}  // namespace gpusweep
