#include <cstdlib>

#include "sdk/plugin.hpp"
#include "sdk/toolkit.hpp"
#include "sdk/trace/timeline.hpp"
#include "sdk/trace/traced_runs.hpp"

namespace gpusweep {
namespace sdk {
namespace {

int& traced_so_far() {
  static int count = 0;
  return count;
}

// By the stand-in's clock, a run takes 20 us: 3 before two kernels that overlap, 10 in them, 7
// after.
void play(const cell& cell) {
  static const toolkit_library fake("cupti", "GPUSWEEP_CUPTI");
  const std::uint64_t start = tracer::now() - (cell.is("fault", "skewed") ? 5000 : 0);
  fake.call("fake_call", start, start + 2000);
  fake.call("fake_kernel", start + 5000, start + 13000, 8U);
  fake.call("fake_kernel", cell.is("fault", "lost") ? 0 : start + 3000, start + 9000, 7U);
  fake.call("fake_advance", std::uint64_t(20000));
}

}  // namespace

void measure(const cell& /*cell*/, recorder& out) {
  out.record("reading", traced_so_far());
}

void trace(const cell& cell, recorder& out) {
  ++traced_so_far();
  if (cell.is("fault", "crash")) std::abort();
  const tracer tracing(tracer::extent::kernels);
  play(cell);
  const traced_runs runs = trace_runs(cell.options(), [] {}, [&] { play(cell); }, [] {});
  out.record("start_delay", runs.start_delay_us);
  out.record("traced_time", runs.traced_us);
  out.record("finish_delay", runs.finish_delay_us);
  out.record("reading", 1000);
}

void record_timeline(const cell& cell, recorder& out) {
  const tracer tracing(tracer::extent::everything);
  timeline line;
  play(cell);
  line.watch("one </run>", [&] { play(cell); });
  line.collect();
  line.add_blocks({{0, 4000, 5}, {1000, 6000, 5}, {4000, 5000, 5}}, 3);
  out.attach("timeline", line.text());
}

}  // namespace sdk
}  // namespace gpusweep
