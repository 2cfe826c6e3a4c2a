#pragma once

// The small kernels that the SDK itself launches. Each that waits has a deadline on the device.

#include <cmath>
#include <cstdint>

#include "sdk/cuda/check.hpp"
#include "sdk/workload/pattern.hpp"

namespace gpusweep {
namespace sdk {

void launch_fill(void* data, element_type type, std::size_t count, const pattern& values,
                 cudaStream_t stream);

// Fills `data` with copies of a tile that is on the device.
void launch_repeat(void* data, std::size_t bytes, const void* tile, std::size_t tile_bytes,
                   cudaStream_t stream);

// Fills as much of each SM's shared memory as a block can have. Nothing clears it between the
// kernels of a process, so the next one finds that wherever it hasn't written.
void launch_paint_shared(unsigned char value, unsigned sm_count, std::size_t bytes,
                         cudaStream_t stream);

// In mapped host memory.
struct gate_flags {
  unsigned open;
  unsigned expired;
};

// Holds up the stream until `open` is set, or sets `expired` after a few seconds, or after fewer
// SM cycles if `most_cycles` says so.
void launch_gate(gate_flags* flags, cudaStream_t stream, double most_cycles = HUGE_VAL);

// Keeps its blocks on the device likewise, but reads the flag so seldom that it leaves the bus
// alone.
void launch_holder(gate_flags* flags, unsigned blocks, unsigned threads, cudaStream_t stream);

// Does `steps` batches of independent multiply-adds in each of at least that many threads, and
// gives the number of operations.
double launch_arithmetic(float* sink, std::size_t threads, int steps, cudaStream_t stream);

// Waits until the global timer has advanced by `ticks`, and writes its smallest step.
void launch_timer_probe(std::uint64_t ticks, std::uint64_t* smallest_step, cudaStream_t stream);

}  // namespace sdk
}  // namespace gpusweep
