#include "sdk/cuda/timers/roofs.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>

#include "sdk/cuda/device.hpp"
#include "sdk/cuda/service_kernels.hpp"
#include "sdk/cuda/workload.hpp"

namespace gpusweep {
namespace sdk {
namespace {

const int tries = 3;

// The least time of one. Another goes first, so that the device never waits for the host.
double best_time_us(cudaStream_t stream, const std::function<void()>& enqueue) {
  const int in_try = 3;
  const event start = make_event();
  const event stop = make_event();
  double best = HUGE_VAL;
  for (int i = 0; i < tries; ++i) {
    enqueue();
    GPUSWEEP_CUDA(cudaEventRecord(start.get(), stream));
    for (int k = 0; k < in_try; ++k) enqueue();
    GPUSWEEP_CUDA(cudaEventRecord(stop.get(), stream));
    GPUSWEEP_CUDA(cudaStreamSynchronize(stream));
    best = std::min(best, elapsed_us(start, stop) / in_try);
  }
  return best;
}

// Of a copy that the cache can't hold.
double bytes_per_us(cudaStream_t stream) {
  const std::size_t least_bytes = std::size_t(32) << 20U;
  const std::size_t bytes = std::max(least_bytes, static_cast<std::size_t>(5 * device().l2_bytes));
  require_room_for(memory_mode_named("device"), 2 * static_cast<double>(bytes));
  const allocation from = allocate_device(bytes);
  const allocation to = allocate_device(bytes);
  GPUSWEEP_CUDA(cudaMemsetAsync(from.get(), 0x3C, bytes, stream));
  return 2 * static_cast<double>(bytes) / best_time_us(stream, [&] {
           GPUSWEEP_CUDA(
               cudaMemcpyAsync(to.get(), from.get(), bytes, cudaMemcpyDeviceToDevice, stream));
         });
}

double flops_per_us(cudaStream_t stream, float* sink) {
  const std::size_t threads = std::size_t(device().sm_count) * device().threads_per_sm;
  double flops = 0;
  const double took_us =
      best_time_us(stream, [&] { flops = launch_arithmetic(sink, threads, 64, stream); });
  return flops / took_us;
}

// How often the host can have a kernel run that does nothing.
double launch_cost_us(cudaStream_t stream, float* sink) {
  const int launches = 200;
  double best = HUGE_VAL;
  for (int i = 0; i < tries; ++i) {
    best = std::min(best, time_us([&] {
                      for (int k = 0; k < launches; ++k) launch_arithmetic(sink, 1, 0, stream);
                      GPUSWEEP_CUDA(cudaStreamSynchronize(stream));
                    }));
  }
  return best / launches;
}

}  // namespace

void measure_roofs(const recorder& out) {
  const owned_stream own = make_stream({stream_kind::non_blocking, 0});
  const allocation sink = allocate_device(sizeof(float));
  auto* const result = static_cast<float*>(sink.get());
  out.fact("run.roof_bandwidth", concat(std::setprecision(5), bytes_per_us(own.get()) / 1e3));
  out.fact("run.roof_flops", std::round(flops_per_us(own.get(), result) / 1e3));
  out.fact("run.launch_cost_us", concat(std::setprecision(3), launch_cost_us(own.get(), result)));
}

}  // namespace sdk
}  // namespace gpusweep
