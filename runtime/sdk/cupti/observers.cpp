#include "sdk/cupti/observers.hpp"

#include "sdk/api/plugin.hpp"
#include "sdk/cupti/traced_runs.hpp"

namespace gpusweep {
namespace sdk {

void observe_trace(const cell& cell, recorder& out) {
  if (trace != nullptr) trace(cell, out);
  if (offer_loop == nullptr) return;
  const tracer tracing(tracer::extent::kernels);
  offer_loop(cell, out, [&](const loop& turn) {
    const traced_loop runs =
        trace_runs(cell.options(), turn.prepare, turn.run, turn.drain, out.parts());
    out.record("start_delay", runs.start_delay_us);
    out.record("traced_time", runs.traced_us);
    out.record("finish_delay", runs.finish_delay_us);
    for (const part_samples& each : runs.parts)
      out.record("traced_time:" + each.name, each.times_us);
  });
}

void observe_timeline(const cell& cell, recorder& out,
                      const std::function<void(timeline&)>& add_more) {
  const tracer tracing(tracer::extent::everything);
  timeline line;
  out.watch_with([&](const std::string& name, const std::function<void()>& action) {
    line.watch(name, action);
  });
  measure(cell, out);
  add_more(line);
  out.attach("timeline", line.text());
}

}  // namespace sdk
}  // namespace gpusweep
