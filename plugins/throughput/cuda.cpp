#include <algorithm>
#include <cstdlib>

#include "sdk/cuda/batch_timer.hpp"
#include "sdk/cuda/device.hpp"
#include "sdk/cuda/gated_timer.hpp"
#include "sdk/cuda/l2_flusher.hpp"
#include "sdk/cuda/workload_loop.hpp"
#include "sdk/plugin.hpp"
#include "sdk/workload/plausibility.hpp"

namespace gpusweep {
namespace sdk {
namespace {

// Stated bytes may count data that is read again, which the caches supply.
void question_rate(workload& work, std::vector<double> kernel_us, const recorder& out) {
  if (kernel_us.empty()) return;
  std::sort(kernel_us.begin(), kernel_us.end());
  const auto held =
      static_cast<double>(work.measured().descriptor().buffer_bytes() * work.instances().size());
  const std::string doubt =
      doubt_about_rate(std::min(work.bytes(), held), kernel_us[kernel_us.size() / 2], device());
  if (!doubt.empty()) out.note(doubt);
}

}  // namespace

// One stream's copies follow each other, so they need no further queues. Those would make a context
// take a third longer to make and to end.
void prepare_process(const cell& process) {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): no other thread reads the environment yet
  if (process.options().has("one_stream")) setenv("CUDA_DEVICE_MAX_COPY_CONNECTIONS", "1", 0);
}

// How long the kernels take by themselves, and how long until the host has their results.
void measure(const cell& cell, recorder& out) {
  workload work(cell, out);
  const l2_flusher cache(cell.is("cache", "cold"));
  cudaStream_t first_stream = work.instances().front().stream();

  work.announce_resets(out);
  gated_timer timer(work);
  const std::vector<double> kernel_us = out.sample("kernel_time", [&] {
    work.restore();
    cache.flush(first_stream);
    return timer.time_kernels_us();
  });
  // In a graph, only the first launch would find the cache cold.
  if (!cell.is("cache", "cold") && !out.is_watched()) {
    const double least_us = *std::min_element(kernel_us.begin(), kernel_us.end());
    out.record("batch_time", batch_times_us(work, timer, least_us, cell.options()));
  }
  work.to_host();
  work.wait();

  out.sample("total_time", [&] {
    work.restore();
    cache.flush(first_stream);
    return time_us([&] {
      work.write_inputs();
      work.run_once();
      work.read_outputs();
    });
  });

  question_rate(work, kernel_us, out);
  out.record_rate("bandwidth", work.bytes() / 1e3, kernel_us);
  out.record_rate("flops", work.flops() / 1e3, kernel_us);
  const double peak_bytes_per_us = device().peak_bytes_per_second / 1e6;
  if (peak_bytes_per_us > 0 && work.mode() != memory_mode::zero_copy)
    out.record_rate("peak_bandwidth_share", 100 * work.bytes() / peak_bytes_per_us, kernel_us);
  if (const launch_plan* plan = work.measured().plan()) {
    out.record("registers", plan->registers());
    out.record("occupancy", 100 * plan->occupancy());
    out.record("spill_bytes", plan->sizes().spill_bytes);
    out.record("static_shared_bytes", plan->sizes().static_shared_bytes);
  }

  work.verify([&] { work.run_once(); });
}

void offer_loop(const cell& cell, recorder& out, const loop_watcher& watch) {
  offer_workload(cell, out, watch);
}

}  // namespace sdk
}  // namespace gpusweep
