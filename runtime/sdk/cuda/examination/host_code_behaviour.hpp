#pragma once

#include "sdk/cuda/examination/rehearsal.hpp"

namespace gpusweep {
namespace sdk {

// Finds out whether host code keeps to the stream that it is given, and whether it waits for the
// device. It has already run once. Throws `unsupported` if no stream's end is the end of its work.
void observe_host_code(const rehearsal& trial, subject_behaviour& behaviour);

// Waits for the device, just after a stream has ended. Gives how long other work went on, or 0.
double unfinished_work_us();

// The cause of `unsupported` for a function that has such work.
extern const char* const stray_work;

}  // namespace sdk
}  // namespace gpusweep
