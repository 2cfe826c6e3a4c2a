#include "sdk/cuda/launch_plan.hpp"

#include "sdk/cuda/device.hpp"
#include "support/failure.hpp"

namespace gpusweep {
namespace sdk {

double launch_plan::occupancy_of(int blocks_per_sm, const dimensions& threads) {
  const std::uint64_t warp_size = 32;
  const std::uint64_t warps = divide_up(threads.volume(), warp_size);
  return blocks_per_sm * static_cast<double>(warps * warp_size) / device().threads_per_sm;
}

void launch_plan::require_threads(const dimensions& threads, int most) {
  if (threads.volume() <= static_cast<std::uint64_t>(most)) return;
  throw unsupported(
      concat("under this dispatch, the kernel's registers allow ", most, " threads in a block"));
}

void launch_plan::require_concurrent(std::size_t kernels) {
  if (kernels <= device().concurrent_kernels()) return;
  throw unsupported(
      concat("the device runs at most ", device().concurrent_kernels(), " kernels at once"));
}

}  // namespace sdk
}  // namespace gpusweep
