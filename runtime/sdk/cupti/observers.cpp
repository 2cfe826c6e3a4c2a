#include "sdk/cupti/observers.hpp"

#include <algorithm>
#include <sstream>

#include "sdk/api/observer.hpp"
#include "sdk/cupti/traced_runs.hpp"
#include "support/quantile.hpp"

namespace gpusweep {
namespace sdk {
namespace {

// The code that CUPTI adds to each block costs a large grid more than running its kernels one by
// one does.
bool is_better_serial(const std::vector<trace_event>& kernels) {
  const double blocks_for_one_kernel = 16384;
  const double blocks_for_each_gap = 131072;
  double surplus = blocks_for_each_gap - blocks_for_one_kernel;
  for (const trace_event& each : kernels) {
    if (each.stream != kernels.front().stream) return false;
    surplus += static_cast<double>(each.blocks) - blocks_for_each_gap;
  }
  return !kernels.empty() && surplus > 0;
}

const char* const traced_range_memo = "traced_range";

// Between several kernels, the trace also holds waits for the host.
bool is_as_expected(const std::vector<double>& traced_us, std::size_t kernels,
                    const recorder& out) {
  double least = 0;
  double most = 0;
  std::istringstream range(out.recall(traced_range_memo));
  if (traced_us.empty() || !(range >> least >> most)) return true;
  const double median = median_of(traced_us);
  return median >= least && (median <= most || kernels > 1);
}

}  // namespace

void expect_traced_time(double least_us, double most_us, const recorder& out) {
  out.remember(traced_range_memo, concat(least_us, ' ', std::min(most_us, 1e30)));
}

void observe_trace(const cell& cell, recorder& out) {
  if (trace != nullptr) trace(cell, out);
  if (trace != nullptr || offer_loop == nullptr) return;
  const std::vector<std::string> wanted = wanted_metrics(cell);
  const bool wants_delays = std::any_of(wanted.begin(), wanted.end(), [](const std::string& name) {
    return name == "start_delay" || name == "finish_delay";
  });
  std::unique_ptr<tracer> tracing(new tracer(tracer::extent::kernels));
  offer_loop(cell, out, [&](const loop& turn) {
    if (out.period() > 1) return;  // a few runs don't show its cost
    const turn_outline outline = outline_of(turn);
    const bool is_serial = is_better_serial(outline.kernels);
    traced_loop runs;
    if (wants_delays || !is_serial) runs = trace_runs(cell.options(), turn, outline, out.parts());
    out.record("start_delay", runs.start_delay_us);
    out.record("finish_delay", runs.finish_delay_us);
    if (is_serial) {
      tracing = nullptr;
      tracing.reset(new tracer(tracer::extent::serial_kernels));
      runs = trace_runs(cell.options(), turn, outline, out.parts());
    }
    if (!is_as_expected(runs.traced_us, outline.kernels.size(), out))
      runs = trace_runs(cell.options(), turn, outline, out.parts());
    if (!is_as_expected(runs.traced_us, outline.kernels.size(), out)) {
      out.fact("warning", "a `traced_time` that contradicts its cell's `kernel_time` is left out");
      return;
    }
    out.record("traced_time", runs.traced_us);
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
  out.attach("timeline", protocol::text_of(line.recorded()));
}

}  // namespace sdk
}  // namespace gpusweep
