#pragma once

#include "sdk/cell.hpp"
#include "sdk/recorder.hpp"

// The C++ side of the plugin boundary. plugin.cpp exports these through gpusweep_plugin.h.
namespace gpusweep {
namespace sdk {

// Defined by the plugin: measures one cell for one round. Throw to fail it (failure.hpp).
void measure(const cell& cell, recorder& out);

// Defined by a plugin with `traced` metrics: records those, after all of a worker's measure()
// calls.
void trace(const cell& cell, recorder& out);

// Defined by the backend: runs measure() again, and attaches what happened when.
void record_timeline(const cell& cell, recorder& out);

// Defined by the backend (cuda/ or cpu/): readies the device and reports its facts.
void open_device(const cell& process, recorder& out);

// Defined in a source that the build generates from plugin.yaml and the kernels.
extern const char* const manifest_text;
extern const char* const kernel_source_digest;

}  // namespace sdk
}  // namespace gpusweep
