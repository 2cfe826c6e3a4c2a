#include "sdk/cuda/timers/device_clock.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "sdk/cuda/timers/gate.hpp"
#include "support/failure.hpp"

namespace gpusweep {
namespace sdk {
namespace {

device_clock calibrate() {
  const allocation step = allocate_pinned(sizeof(std::uint64_t), cudaHostAllocMapped);
  auto* step_on_device = static_cast<std::uint64_t*>(device_view(step));
  const owned_stream own = make_stream({stream_kind::non_blocking, 0});
  const event start = make_event();
  const event stop = make_event();
  gate hold;

  // The shortest of several tries, since another process on the GPU can only lengthen one.
  const std::uint64_t ticks = 500000;
  double shortest_us = std::numeric_limits<double>::max();
  for (int i = 0; i < 4; ++i) {
    hold.close(own.get());
    GPUSWEEP_CUDA(cudaEventRecord(start.get(), own.get()));
    launch_timer_probe(ticks, step_on_device, own.get());
    GPUSWEEP_CUDA(cudaEventRecord(stop.get(), own.get()));
    hold.open();
    GPUSWEEP_CUDA(cudaStreamSynchronize(own.get()));
    shortest_us = std::min(shortest_us, elapsed_us(start, stop));
  }

  const std::uint64_t step_ticks = *static_cast<const std::uint64_t*>(step.get());
  if (step_ticks == 0) throw unsupported("the device's global timer doesn't advance");
  double rate = static_cast<double>(ticks) / (shortest_us * 1e3);
  // The events add a few microseconds, so a rate this close is the nominal one.
  if (std::fabs(rate - 1) < 0.1) rate = 1;
  return {rate, static_cast<double>(step_ticks) / rate};
}

}  // namespace

const device_clock& calibrated_clock() {
  static const device_clock clock = calibrate();
  return clock;
}

std::uint64_t ticks_in(std::uint64_t nanoseconds) {
  if (nanoseconds == 0) return 0;
  const device_clock& clock = calibrated_clock();
  if (static_cast<double>(nanoseconds) < clock.step_ns) {
    throw unsupported(concat("the device's timer ticks every ", std::round(clock.step_ns),
                             " ns, too coarse for ", nanoseconds, " ns"));
  }
  return static_cast<std::uint64_t>(static_cast<double>(nanoseconds) * clock.ticks_per_ns);
}

}  // namespace sdk
}  // namespace gpusweep
