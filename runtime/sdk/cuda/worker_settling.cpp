#include "sdk/cuda/worker_settling.hpp"

#include <cstdlib>

#include "sdk/cuda/check.hpp"
#include "sdk/cuda/handles.hpp"
#include "sdk/cuda/service_kernels.hpp"

namespace gpusweep {
namespace sdk {
namespace {

bool& has_gated_timers() {
  static bool is_expected = false;
  return is_expected;
}

}  // namespace

void expect_gated_timers() {
  has_gated_timers() = true;
}

// NOLINTBEGIN(concurrency-mt-unsafe): no other thread reads the environment yet
void set_driver_variables(const cell& process) {
  // Loading a kernel lazily waits for the device, and so deadlocks behind a spinning kernel.
  setenv("CUDA_MODULE_LOADING", "EAGER", 1);
  // One stream's copies follow each other, so they need no further queues. Those would make a
  // context take a third longer to make and to end.
  if (has_gated_timers() && process.options().has("one_stream"))
    setenv("CUDA_DEVICE_MAX_COPY_CONNECTIONS", "1", 0);
}
// NOLINTEND(concurrency-mt-unsafe)

void settle_context() {
  {
    // Once two streams have each had about eight launches, the driver leaves 0.2 us more between a
    // graph's kernels.
    const owned_stream first = make_stream({stream_kind::non_blocking, 0});
    for (int i = 0; i < 16; ++i) launch_arithmetic(nullptr, 1, 0, first.get());
    GPUSWEEP_CUDA(cudaStreamSynchronize(first.get()));
  }
  if (!has_gated_timers()) return;
  // After a process's first cudaFree every launch takes 0.1 us longer.
  allocate_device(1).reset();
  // While any pinned memory lives, a gate's costs next to nothing, and otherwise a millisecond. It
  // would hide that cost from a plugin that measures it.
  static const void* const kept = allocate_pinned(1, cudaHostAllocMapped).release();
  static_cast<void>(kept);
}

}  // namespace sdk
}  // namespace gpusweep
