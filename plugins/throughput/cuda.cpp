#include <algorithm>
#include <iomanip>

#include "sdk/cuda/device.hpp"
#include "sdk/cuda/timers/batch_timer.hpp"
#include "sdk/cuda/timers/gated_timer.hpp"
#include "sdk/cuda/timers/l2_flusher.hpp"
#include "sdk/cuda/timers/sustained.hpp"
#include "sdk/cuda/worker_settling.hpp"
#include "sdk/cuda/workload_loop.hpp"
#include "sdk/cupti/observers.hpp"
#include "sdk/plugin.hpp"
#include "sdk/workload/plausibility.hpp"
#include "support/quantile.hpp"

namespace gpusweep {
namespace sdk {
namespace {

// Two views of the kernels alone.
struct kernel_times {
  std::vector<double> by_events;
  std::vector<double> in_a_graph;
};

// Streams may overlap in one view and not in another, and a host function's kernels are unknown.
time_range agreeing_times(workload& work, const std::vector<double>& by_events) {
  const double unknown = 8;
  if (work.instances().size() > 1) return {0, HUGE_VAL};
  const time_range range = times_that_agree(
      median_of(by_events), work.behaviour().is_host_code
                                ? unknown
                                : static_cast<double>(work.measured().kernels_per_launch()));
  // Between many short kernels, a graph's gaps are half of a stream's.
  return {work.behaviour().is_host_code ? range.least / 2 : range.least, range.most};
}

kernel_times time_kernels(const cell& cell, workload& work, const l2_flusher& cache,
                          recorder& out) {
  gated_timer timer(work);
  kernel_times made;
  const auto take = [&] {
    made.by_events = out.take_samples("kernel_time", [&] {
      work.restore();
      cache.flush(work.instances().front().stream());
      return timer.time_kernels_us();
    });
    timer.require_whole_work();
    // In a graph, only the first launch would find the cache cold.
    if (cell.is("cache", "cold") || out.is_watched()) return;
    const double least_us = *std::min_element(made.by_events.begin(), made.by_events.end());
    made.in_a_graph = batch_times_us(work, timer, least_us, cell.options());
  };
  const auto agree = [&] {
    return made.in_a_graph.empty() ||
           agreeing_times(work, made.by_events).holds(median_of(made.in_a_graph));
  };
  take();
  // The device may have been disturbed, or the contents may have drifted from the one to the other.
  for (int i = 0; i < 2 && !agree(); ++i) {
    work.start_over();
    work.to_device();
    work.wait();
    take();
  }
  if (agree()) return made;
  const std::string both =
      concat(std::setprecision(3), "it takes ", median_of(made.by_events), " us alone, but ",
             median_of(made.in_a_graph), " us in a graph of many runs");
  if (median_of(made.in_a_graph) > median_of(made.by_events))
    throw unsupported(both +
                      ", so one run doesn't show what it costs; try `reset: true`, unless another "
                      "process was using the device");
  out.note(both + ", which can't be the same work, so there is no batch_time");
  made.in_a_graph.clear();
  return made;
}

// Stated bytes may count data that is read again, which the caches supply.
void record_rates(workload& work, const std::vector<double>& kernel_us, const recorder& out) {
  const auto held =
      static_cast<double>(work.measured().descriptor().buffer_bytes() * work.instances().size());
  const std::string doubt =
      doubt_about_rate(std::min(work.bytes(), held), median_of(kernel_us), device());
  // Once it is in doubt, no round gives one.
  if (!doubt.empty()) out.remember("rate_doubt", doubt);
  const bool has_bandwidth = out.recall("rate_doubt").empty();
  if (!has_bandwidth) out.note(out.recall("rate_doubt"));
  if (has_bandwidth) out.record_rate("bandwidth", work.bytes() / 1e3, kernel_us);
  out.record_rate("flops", work.flops() / 1e3, kernel_us);
  const double peak_bytes_per_us = device().peak_bytes_per_second / 1e6;
  if (has_bandwidth && peak_bytes_per_us > 0 && work.mode() != memory_mode::zero_copy)
    out.record_rate("peak_bandwidth_share", 100 * work.bytes() / peak_bytes_per_us, kernel_us);
}

}  // namespace

void prepare_process(const cell& /*process*/) {
  expect_gated_timers();
}

// How long the kernels take by themselves, and how long until the host has their results.
void measure(const cell& cell, recorder& out) {
  workload work(cell, out);
  const l2_flusher cache(cell.is("cache", "cold"));
  cudaStream_t first_stream = work.instances().front().stream();

  work.announce_resets(out);
  const kernel_times times = time_kernels(cell, work, cache, out);
  out.record("kernel_time", times.by_events);
  out.record("batch_time", times.in_a_graph);
  // A host function's time may hold copies and the host's part, which a trace of kernels leaves
  // out.
  const time_range range = agreeing_times(work, times.by_events);
  expect_traced_time(work.behaviour().is_host_code ? 0 : range.least, range.most, out);
  describe_load(cell, work, median_of(times.by_events), out);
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

  record_rates(work, times.by_events, out);
  if (const launch_plan* plan = work.measured().plan()) {
    out.record("registers", plan->registers());
    out.record("occupancy", 100 * plan->occupancy());
    out.record("spill_bytes", plan->sizes().spill_bytes);
    out.record("static_shared_bytes", plan->sizes().static_shared_bytes);
  }

  work.check_timed_outputs();
  work.verify([&] { work.run_once(); });
}

void offer_loop(const cell& cell, recorder& out, const loop_watcher& watch) {
  offer_workload(cell, out, watch);
}

}  // namespace sdk
}  // namespace gpusweep
