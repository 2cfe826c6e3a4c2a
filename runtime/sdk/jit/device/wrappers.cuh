// What the generated wrappers call. It comes before the macros that turn a user's __global__
// function into a body, so blockIdx and gridDim are the real ones here.
#pragma once

#include "sdk/jit/device/stamps.cuh"

namespace gpusweep_device {

// What blockIdx and gridDim mean in a body that runs folded.
__shared__ uint3 block_index;
__shared__ uint3 grid_size;

// About ten seconds of SM cycles.
const long long barrier_deadline = 20000000000LL;

using gpusweep::kernels::thread_rank;

__device__ inline dim3 folded_grid_size() {
  return dim3(grid_size.x, grid_size.y, grid_size.z);
}

// The host launches no more blocks than the device holds at once. If they aren't all there in
// time, the launch fails rather than hangs.
__device__ inline void sync_grid(const control& given) {
  __syncthreads();
  if (thread_rank() == 0 && gridDim.x > 1) {
    volatile unsigned* passes = &given.barrier->passes;
    const unsigned before = *passes;
    __threadfence();
    if (atomicInc(&given.barrier->arrived, gridDim.x - 1) == gridDim.x - 1) {
      __threadfence();
      *passes = before + 1;
    }
    const long long start = clock64();
    while (*passes == before) {
      if (clock64() - start > barrier_deadline) __trap();
    }
    __threadfence();
  }
  __syncthreads();
}

// Runs a grid of any size on the blocks that are resident, lowest index first.
template <class Body>
__device__ void run_folded(const uint3 blocks, Body body) {
  const unsigned count = blocks.x * blocks.y * blocks.z;
  for (unsigned i = blockIdx.x; i < count; i += gridDim.x) {
    __syncthreads();
    if (thread_rank() == 0) {
      block_index = make_uint3(i % blocks.x, i / blocks.x % blocks.y, i / blocks.x / blocks.y);
      grid_size = blocks;
    }
    __syncthreads();
    body();
  }
}

__device__ inline void clear(const control& given, const cleared_outputs& outputs) {
  if (outputs.count == 0) return;
  const std::size_t first = gpusweep::kernels::grid_rank();
  const std::size_t step = gpusweep::kernels::grid_size();
  for (unsigned k = 0; k < outputs.count; ++k) {
    const byte_range range = outputs.ranges[k];
    const std::size_t quads = range.bytes / sizeof(uint4);
    for (std::size_t i = first; i < quads; i += step) {
      reinterpret_cast<uint4*>(range.data)[i] = make_uint4(0, 0, 0, 0);
    }
    for (std::size_t i = quads * sizeof(uint4) + first; i < range.bytes; i += step)
      range.data[i] = 0;
  }
  sync_grid(given);
}

template <class Run>
__device__ void fused(const control& given, const cleared_outputs& outputs, Run run) {
  for (unsigned i = 0; i < given.repeats; ++i) {
    if (i > 0) sync_grid(given);
    clear(given, outputs);
    run();
  }
}

template <class Run>
__device__ void resident(const control& given, Run run) {
  handoff::serve(given.port, run);
}

template <class Run>
__device__ void flagged(const control& given, Run run) {
  run();
  handoff::finish(given.port, given.step);
}

template <class Run>
__device__ void stamped(const control& given, Run run) {
  stamp_block(given.stamps, run);
}

}  // namespace gpusweep_device
