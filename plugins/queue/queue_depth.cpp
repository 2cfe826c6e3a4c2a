#include "queue_depth.hpp"

#include "sdk/cuda/handles.hpp"
#include "sdk/cuda/kernel.hpp"
#include "sdk/cuda/service_kernels.hpp"
#include "sdk/cuda/timers/device_clock.hpp"
#include "support/stopwatch.hpp"

namespace gpusweep {
namespace sdk {

unsigned measure_queue_depth(cudaStream_t stream) {
  const std::unique_ptr<kernel> empty = make_builtin_kernel("empty");
  const std::vector<void*> no_buffers;
  const allocation unused = allocate_device(sizeof(std::uint64_t));
  empty->configure(cell(), grid());

  // The long kernel ends by itself: a gate could never be opened by a host that is blocked. A slow
  // host needs a longer one to fill the queue in time.
  for (const std::uint64_t hold_us : {20000, 100000, 500000}) {
    const std::uint64_t ticks = ticks_in(hold_us * 1000);
    GPUSWEEP_CUDA(cudaStreamSynchronize(stream));
    const stopwatch watch;
    launch_timer_probe(ticks, static_cast<std::uint64_t*>(unused.get()), stream);
    unsigned launches = 0;
    double share_of_hold = 0;
    for (; share_of_hold < 0.6; ++launches) {
      empty->launch(no_buffers, stream, wrapping());
      share_of_hold = watch.elapsed_us() / static_cast<double>(hold_us);
    }
    GPUSWEEP_CUDA(cudaStreamSynchronize(stream));
    // The last launch began well before the long kernel's end, and returned only with it.
    if (share_of_hold > 0.9) return launches - 1;
  }
  return 0;
}

}  // namespace sdk
}  // namespace gpusweep
