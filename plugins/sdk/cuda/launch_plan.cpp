#include "sdk/cuda/launch_plan.hpp"

#include <cuda_runtime.h>
#include <algorithm>

#include "sdk/cuda/compat.hpp"
#include "sdk/cuda/device.hpp"
#include "sdk/failure.hpp"

namespace gpusweep {
namespace sdk {
namespace {

cudaFuncAttributes prepare(const void* entry) {
  cudaFuncAttributes attributes;
  GPUSWEEP_CUDA(cudaFuncGetAttributes(&attributes, entry));
  // Always the most, so that a cell doesn't depend on which one ran before it.
  allow_shared_bytes(entry, static_cast<std::size_t>(device().shared_bytes_per_block) -
                                attributes.sharedSizeBytes);
  return attributes;
}

unsigned best_threads(const void* entry, std::size_t shared_bytes, std::size_t per_thread) {
  int blocks = 0;
  int threads = 0;
  const auto shared_for = [&](int size) {
    return std::max(shared_bytes, per_thread * static_cast<std::size_t>(size));
  };
  GPUSWEEP_CUDA(
      cudaOccupancyMaxPotentialBlockSizeVariableSMem(&blocks, &threads, entry, shared_for));
  return static_cast<unsigned>(threads);
}

}  // namespace

launch_plan::launch_plan(const cell& cell) : kernel_(make_builtin_kernel(cell.text("kernel"))) {
  const cudaFuncAttributes attributes = prepare(kernel_->entry(wrapper::plain));
  registers_ = attributes.numRegs;

  const kernel_descriptor outline = kernel_->configure(cell, grid());
  kernel_limits limits = {static_cast<unsigned>(attributes.maxThreadsPerBlock),
                          attributes.sharedSizeBytes, 0};
  if (cell.is("threads", "auto")) {
    limits.best_threads = best_threads(kernel_->entry(wrapper::plain),
                                       static_cast<std::size_t>(cell.count("shared_bytes")),
                                       outline.shared_bytes_per_thread);
  }
  shape_ = resolve_grid(cell, outline, limits, device());
  descriptor_ = kernel_->configure(cell, shape_);
}

void launch_plan::require(wrapper which) const {
  const int most = prepare(kernel_->entry(which)).maxThreadsPerBlock;
  if (shape_.threads.volume() > static_cast<std::uint64_t>(most)) {
    throw unsupported(
        concat("under this dispatch, the kernel's registers allow ", most, " threads in a block"));
  }
}

int launch_plan::blocks_per_sm() const {
  int blocks = 0;
  GPUSWEEP_CUDA(cudaOccupancyMaxActiveBlocksPerMultiprocessor(
      &blocks, kernel_->entry(wrapper::plain), static_cast<int>(shape_.threads.volume()),
      shape_.shared_bytes));
  return blocks;
}

double launch_plan::occupancy() const {
  const std::uint64_t warp_size = 32;
  const std::uint64_t warps = (shape_.threads.volume() + warp_size - 1) / warp_size;
  return blocks_per_sm() * static_cast<double>(warps * warp_size) / device().threads_per_sm;
}

}  // namespace sdk
}  // namespace gpusweep
