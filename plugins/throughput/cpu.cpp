#include "sdk/cpu/host_workload.hpp"
#include "sdk/plugin.hpp"

namespace gpusweep {
namespace sdk {

// How long one core takes for the same work. It moves no data, so the two times are one.
void measure(const cell& cell, recorder& out) {
  host_workload work(cell);
  const bool cold = cell.is("cache", "cold");

  const std::vector<double> times_us = out.sample("kernel_time", [&] {
    if (cold) work.evict();
    return time_us([&] { work.run(); });
  });
  out.record("total_time", times_us);
  out.record_rate("bandwidth", work.descriptor().bytes / 1e3, times_us);
  out.record_rate("flops", work.descriptor().flops / 1e3, times_us);

  work.verify();
}

void offer_loop(const cell& cell, recorder& /*out*/, const loop_watcher& watch) {
  host_workload work(cell);
  loop turn = {[] {}, [&] { work.run(); }, [] {}, nullptr};
  if (!cell.is("cache", "cold")) turn.repeat = turn.run;
  watch(turn);
}

// CUPTI would see nothing of it.
void trace(const cell& /*cell*/, recorder& /*out*/) {}

}  // namespace sdk
}  // namespace gpusweep
