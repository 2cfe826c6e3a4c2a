#pragma once

#include "sdk/api/cell.hpp"

// The driver behaves differently once a process has done certain things, and stays so. All of those
// are done here as the device is opened, so that no cell's figures depend on the cells before it.
namespace gpusweep {
namespace sdk {

// A plugin that uses a gated_timer calls this in prepare_process().
void expect_gated_timers();

// open_device() calls the first before the driver starts, and the second once it has a context.
void set_driver_variables(const cell& process);
void settle_context();

}  // namespace sdk
}  // namespace gpusweep
