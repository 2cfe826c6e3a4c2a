#include "sdk/cupti/traced_runs.hpp"

#include <algorithm>

#include "support/failure.hpp"
#include "support/stopwatch.hpp"

namespace gpusweep {
namespace sdk {
namespace {

// The first launch after a flush of the records is slow.
const std::size_t warm_up_runs = 1;

struct host_span {
  std::int64_t start;
  std::int64_t end;
};

double microseconds(std::int64_t from, std::int64_t to) {
  return static_cast<double>(to - from) / 1e3;
}

// What comes before a run may launch kernels too, as restoring a buffer does.
std::vector<trace_event> without_preparation(const std::vector<trace_event>& all, std::size_t runs,
                                             std::size_t preparing) {
  if (all.empty() || all.size() % runs != 0)
    throw unsupported(concat("CUPTI saw ", all.size(), " kernels in ", runs, " runs"));
  std::vector<trace_event> kept;
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (i % (all.size() / runs) >= preparing) kept.push_back(all[i]);
  }
  return kept;
}

// Runs don't overlap, so order alone tells whose a kernel is, whatever the clocks say.
traced_loop match(const std::vector<host_span>& runs, const std::vector<trace_event>& kernels,
                  const part_naming& parts) {
  const std::size_t in_run = kernels.size() / runs.size();
  if (in_run == 0) throw unsupported("CUPTI saw no kernel in a run");
  traced_loop all;
  bool clocks_agree = true;
  for (std::size_t i = warm_up_runs; i < runs.size(); ++i) {
    const std::int64_t start = kernels[i * in_run].start_ns;
    std::int64_t end = start;
    for (std::size_t k = i * in_run; k < (i + 1) * in_run; ++k)
      end = std::max(end, kernels[k].end_ns);
    all.traced_us.push_back(microseconds(start, end));
    all.start_delay_us.push_back(microseconds(runs[i].start, start));
    all.finish_delay_us.push_back(microseconds(end, runs[i].end));
    clocks_agree = clocks_agree && runs[i].start <= start && end <= runs[i].end;
  }
  if (!clocks_agree) all.start_delay_us = all.finish_delay_us = std::vector<double>();
  all.parts = part_times(
      {kernels.begin() + static_cast<std::ptrdiff_t>(warm_up_runs * in_run), kernels.end()}, in_run,
      parts);
  return all;
}

}  // namespace

turn_outline outline_of(const loop& turn) {
  turn.drain();
  tracer::take();  // what setting up has launched
  turn.prepare();
  turn.drain();
  const std::size_t preparing = tracer::take().size();
  turn.run();
  turn.drain();
  return {preparing, tracer::take()};
}

traced_loop trace_runs(const settings& options, const loop& turn, const turn_outline& outline,
                       const part_naming& parts) {
  // Readings on the device vary so little that more would only cost time.
  const std::uint64_t enough_runs = sample_count_rule::step(options.has("brief"));
  const std::uint64_t least = warm_up_runs + options.count("min_samples");
  const std::uint64_t most =
      std::max(least, warm_up_runs + std::min(enough_runs, options.count("max_samples")));
  const double budget_us = static_cast<double>(options.count("budget_ns")) / 1e3;
  std::vector<host_span> runs;
  runs.reserve(static_cast<std::size_t>(most));

  stopwatch watch;
  while (runs.size() < least || (runs.size() < most && watch.elapsed_us() < budget_us)) {
    turn.prepare();
    const std::int64_t start = tracer::now();
    turn.run();
    runs.push_back({start, tracer::now()});
    if (runs.size() == warm_up_runs) watch.lap_us();
  }
  turn.drain();
  return match(runs, without_preparation(tracer::take(), runs.size(), outline.preparing), parts);
}

}  // namespace sdk
}  // namespace gpusweep
