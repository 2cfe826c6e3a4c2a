#include "sdk/cuda/service_kernels.hpp"

#include <algorithm>

#include "kernels/traversal.cuh"
#include "sdk/cuda/compat.hpp"
#include "sdk/workload/global_timer.cuh"

namespace gpusweep {
namespace sdk {
namespace {

// Counted in SM cycles, which unlike the global timer need no calibration: 2 s at 2 GHz.
const long long deadline_cycles = 4000000000LL;

template <class T>
__global__ void fill(T* data, std::size_t count, pattern values) {
  for (std::size_t i = kernels::grid_rank(); i < count; i += kernels::grid_size()) {
    data[i] = static_cast<T>(values.at(i));
  }
}

template <class T>
__global__ void repeat(T* data, std::size_t count, const T* tile, std::size_t period) {
  for (std::size_t i = kernels::grid_rank(); i < count; i += kernels::grid_size()) {
    data[i] = tile[i % period];
  }
}

__global__ void paint_shared(unsigned word, unsigned count) {
  extern __shared__ unsigned all_shared[];
  volatile unsigned* const words = all_shared;
  for (unsigned i = threadIdx.x; i < count; i += blockDim.x) words[i] = word;
}

__global__ void gate(volatile gate_flags* flags, long long most_cycles) {
  const long long start = clock64();
  while (flags->open == 0) {
    if (clock64() - start > most_cycles) {
      flags->expired = 1;
      return;
    }
  }
}

__global__ void holder(volatile gate_flags* flags) {
  const long long start = clock64();
  const long long pause_cycles = 4000000;
  while (threadIdx.x == 0 && flags->open == 0) {
    const long long now = clock64();
    if (now - start > 3 * deadline_cycles) {
      flags->expired = 1;
      break;
    }
    while (clock64() - now < pause_cycles) {
    }
  }
  __syncthreads();  // the other warps keep their slots, and wait without using any cycles
}

__global__ void probe_timer(std::uint64_t ticks, std::uint64_t* smallest_step) {
  const long long start = clock64();
  const std::uint64_t first = global_timer();
  std::uint64_t step = 0;
  for (std::uint64_t last = first; last - first < ticks && clock64() - start < deadline_cycles;) {
    const std::uint64_t now = global_timer();
    if (now != last && (step == 0 || now - last < step)) step = now - last;
    last = now;
  }
  *smallest_step = step;
}

const int chains = 8;
const int chain_step = 64;

// No sum is ever negative, but the compiler can't know that, and so keeps the work.
__global__ void arithmetic(float* sink, int steps, float factor) {
  float values[chains];
  for (int k = 0; k < chains; ++k) values[k] = static_cast<float>(threadIdx.x + k);
  for (int i = 0; i < steps; ++i) {
#pragma unroll
    for (int k = 0; k < chains * chain_step; ++k)
      values[k % chains] = fmaf(values[k % chains], factor, 0.37F);
  }
  float sum = 0;
  for (const float each : values) sum += each;
  if (sum < 0) *sink = sum;
}

const unsigned fill_threads = 256;

unsigned fill_blocks(std::size_t count) {
  return static_cast<unsigned>(std::min<std::size_t>(count / fill_threads + 1, 8192));
}

template <class T>
void fill_as(void* data, std::size_t count, const pattern& values, cudaStream_t stream) {
  fill<<<fill_blocks(count), fill_threads, 0, stream>>>(static_cast<T*>(data), count, values);
}

template <class T>
void repeat_as(void* data, std::size_t bytes, const void* tile, std::size_t tile_bytes,
               cudaStream_t stream) {
  const std::size_t count = bytes / sizeof(T);
  repeat<<<fill_blocks(count), fill_threads, 0, stream>>>(
      static_cast<T*>(data), count, static_cast<const T*>(tile), tile_bytes / sizeof(T));
}

}  // namespace

void launch_fill(void* data, element_type type, std::size_t count, const pattern& values,
                 cudaStream_t stream) {
  if (type == element_type::float32) fill_as<float>(data, count, values, stream);
  if (type == element_type::float64) fill_as<double>(data, count, values, stream);
  if (type == element_type::uint32) fill_as<std::uint32_t>(data, count, values, stream);
  check(cudaGetLastError(), "launching the fill kernel");
}

void launch_repeat(void* data, std::size_t bytes, const void* tile, std::size_t tile_bytes,
                   cudaStream_t stream) {
  if (bytes % sizeof(std::uint32_t) == 0 && tile_bytes % sizeof(std::uint32_t) == 0) {
    repeat_as<std::uint32_t>(data, bytes, tile, tile_bytes, stream);
  } else {
    repeat_as<unsigned char>(data, bytes, tile, tile_bytes, stream);
  }
  check(cudaGetLastError(), "launching the fill kernel");
}

void launch_paint_shared(unsigned char value, unsigned sm_count, std::size_t bytes,
                         cudaStream_t stream) {
  allow_shared_bytes(reinterpret_cast<const void*>(&paint_shared), bytes);
  // An SM may hold two such blocks.
  paint_shared<<<2 * sm_count, 1024, bytes, stream>>>(
      0x01010101U * value, static_cast<unsigned>(bytes / sizeof(unsigned)));
  check(cudaGetLastError(), "launching the kernel that paints shared memory");
}

void launch_gate(gate_flags* flags, cudaStream_t stream, double most_cycles) {
  gate<<<1, 1, 0, stream>>>(
      flags, static_cast<long long>(std::min(most_cycles, static_cast<double>(deadline_cycles))));
  check(cudaGetLastError(), "launching the gate kernel");
}

void launch_holder(gate_flags* flags, unsigned blocks, unsigned threads, cudaStream_t stream) {
  reserve_shared_memory(reinterpret_cast<const void*>(&holder));
  holder<<<blocks, threads, 0, stream>>>(flags);
  check(cudaGetLastError(), "launching the background kernel");
}

double launch_arithmetic(float* sink, std::size_t threads, int steps, cudaStream_t stream) {
  const auto blocks = static_cast<unsigned>((threads + fill_threads - 1) / fill_threads);
  arithmetic<<<blocks, fill_threads, 0, stream>>>(sink, steps, 0.999F);
  check(cudaGetLastError(), "launching the arithmetic kernel");
  return 2.0 * chains * chain_step * steps * blocks * fill_threads;
}

void launch_timer_probe(std::uint64_t ticks, std::uint64_t* smallest_step, cudaStream_t stream) {
  probe_timer<<<1, 1, 0, stream>>>(ticks, smallest_step);
  check(cudaGetLastError(), "launching the timer probe");
}

}  // namespace sdk
}  // namespace gpusweep
