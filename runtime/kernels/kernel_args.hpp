#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>

#include "sdk/cell.hpp"
#include "sdk/grid.hpp"
#include "sdk/kernel_descriptor.hpp"

#ifdef __CUDACC__
#include "kernels/traversal.cuh"
#include "sdk/cuda/global_timer.cuh"
#endif

// A built-in kernel is a struct with four static members, and an entry in all.hpp:
//
//   name()            its value of the `kernel` axis
//   describe(args)    its buffers, extent, bytes and flops, and what its outputs must hold
//   reference(args)   the same work on the host, which `--target cpu` times
//   body(args)        the device code, right for any grid; the SDK wraps it in a __global__
//   function
//
// A body may be called many times by one resident kernel. So it has no __restrict__ pointer, whose
// loads may be stale, and all of a block's threads reach each of its barriers.
namespace gpusweep {
namespace kernels {

using sdk::argument;
using sdk::element_type;
using sdk::expected_values;
using sdk::kernel_descriptor;
using sdk::role;
using tiles = std::vector<sdk::pattern_tile>;

// Passed by value to the device.
struct kernel_args {
  void* data[3];  // in the order of the descriptor's arguments
  std::uint64_t elements;
  std::uint64_t blocks;
  std::uint64_t spin_ticks;
  unsigned threads;
  unsigned side;  // of the largest square within `elements`
  unsigned intensity;
  float one;  // 1, which the compiler must not know

  template <class T>
  GPUSWEEP_HOST_DEVICE T* get(int position) const {
    return static_cast<T*>(data[position]);
  }
};

// Everything but the buffers. The spin is in nanoseconds, the host's ticks.
inline kernel_args args_for(const sdk::cell& cell, const sdk::grid& grid) {
  kernel_args args = kernel_args();
  args.elements = cell.count_or("elements", 0);
  args.blocks = grid.blocks.volume();
  args.spin_ticks = cell.count_or("duration", 0);
  args.threads = static_cast<unsigned>(grid.threads.volume());
  args.side = static_cast<unsigned>(std::sqrt(static_cast<double>(args.elements)));
  args.intensity = static_cast<unsigned>(cell.count_or("intensity", 0));
  args.one = 1;
  return args;
}

#ifdef __CUDACC__
// Zeroes what a kernel updates in place, each element by the thread that will update it, so that a
// fused kernel needs no barrier across the grid. An output that is only written needs no zeroing.
template <class Kernel>
__device__ inline void clear_in_place(const kernel_args& /*args*/) {}
#endif

// A kernel over float buffers of `count` elements each, which reads and writes each element once.
inline kernel_descriptor over_floats(std::uint64_t count,
                                     const std::vector<std::pair<const char*, role>>& buffers) {
  kernel_descriptor kernel;
  for (const auto& buffer : buffers) {
    kernel.arguments.emplace_back(buffer.first, element_type::float32, buffer.second, count);
    const auto bytes = static_cast<double>(kernel.arguments.back().bytes());
    kernel.bytes += buffer.second == role::inout ? 2 * bytes : bytes;
  }
  return kernel;
}

// Likewise over square matrices, with one thread for each element.
inline kernel_descriptor over_matrices(unsigned side,
                                       const std::vector<std::pair<const char*, role>>& buffers) {
  kernel_descriptor kernel = over_floats(std::uint64_t(side) * side, buffers);
  kernel.width = side;
  kernel.height = side;
  return kernel;
}

// One float for each thread leaves a fifth of a modern card's bandwidth unused, so the vector
// kernels give each thread four.
inline std::uint64_t quads_in(std::uint64_t elements) {
  return (elements + 3) / 4;
}

}  // namespace kernels
}  // namespace gpusweep
