// Records when and where each block ran, around a built-in kernel's body or a user's.
#pragma once

#include "kernels/traversal.cuh"
#include "sdk/jit/device/control.hpp"
#include "sdk/workload/global_timer.cuh"

namespace gpusweep_device {

template <class Run>
__device__ void stamp_block(block_stamp* stamps, Run run) {
  const std::uint64_t start = gpusweep::sdk::global_timer();
  run();
  __syncthreads();
  if (gpusweep::kernels::thread_rank() != 0) return;
  unsigned sm = 0;  // NOLINT(misc-const-correctness): the asm writes it
  asm volatile("mov.u32 %0, %%smid;" : "=r"(sm));
  stamps[gpusweep::kernels::block_rank()] = block_stamp{start, gpusweep::sdk::global_timer(), sm};
}

}  // namespace gpusweep_device
