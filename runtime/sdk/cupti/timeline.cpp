#include "sdk/cupti/timeline.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace gpusweep {
namespace sdk {
namespace {

// Of a phase. The rest is only counted.
const std::size_t most_events = 20000;

const std::int64_t gap_ns = 10000;

// The runtime makes its own calls to the driver, which would only repeat it.
std::vector<const trace_event*> within(const trace_event& phase,
                                       const std::vector<trace_event>& all) {
  std::vector<const trace_event*> kept;
  std::map<std::int64_t, std::int64_t> in_call_until;
  for (const trace_event& each : all) {
    if (each.end_ns < phase.start_ns || each.start_ns > phase.end_ns) continue;
    if (each.is_on_host()) {
      std::int64_t& until = in_call_until[each.thread];
      if (each.start_ns < until && each.end_ns <= until) continue;
      until = each.end_ns;
    }
    kept.push_back(&each);
  }
  return kept;
}

}  // namespace

void timeline::watch(const std::string& name, const std::function<void()>& action) {
  const std::int64_t start = tracer::now();
  action();
  phases_.emplace_back(event_kind::phase, name, start, tracer::now());
}

void timeline::collect() {
  const std::vector<trace_event> all = tracer::take();
  for (const trace_event& each : phases_) add_phase(each, all);
  phases_.clear();
}

void timeline::add_phase(trace_event phase, const std::vector<trace_event>& all) {
  // A resident kernel began long before, and goes on after.
  const auto add = [&](trace_event event) {
    for (std::int64_t* time : {&event.start_ns, &event.end_ns})
      *time =
          next_phase_ns_ + std::min(std::max(*time, phase.start_ns), phase.end_ns) - phase.start_ns;
    if (event.kind == event_kind::kernel)
      first_kernel_ns_ = std::min(first_kernel_ns_, event.start_ns);
    recorded_.events.push_back(event);
  };
  std::vector<const trace_event*> events = within(phase, all);
  phase.count = static_cast<std::int64_t>(events.size());
  events.resize(std::min(events.size(), most_events));
  phase.kept = static_cast<std::int64_t>(events.size());
  first_kernel_ns_ = next_phase_ns_ + phase.duration_ns();
  add(phase);
  for (const trace_event* each : events) add(*each);
  next_phase_ns_ += phase.duration_ns() + gap_ns;
}

void timeline::add_blocks(const std::vector<block_span>& blocks, std::size_t blocks_per_launch) {
  const std::size_t launches = blocks.size() / blocks_per_launch;
  const std::size_t in_launch = std::min(blocks_per_launch, most_events / launches);
  for (std::size_t launch = 0; launch < launches; ++launch) {
    for (std::size_t i = 0; i < in_launch; ++i) {
      const block_span& each = blocks[launch * blocks_per_launch + i];
      trace_event event(event_kind::block, "", first_kernel_ns_ + std::llround(each.start_ns),
                        first_kernel_ns_ + std::llround(each.end_ns));
      event.block = static_cast<std::int64_t>(i);
      event.blocks = static_cast<std::int64_t>(blocks_per_launch);
      event.launch = launches > 1 ? static_cast<std::int64_t>(launch) + 1 : 0;
      event.sm = static_cast<std::int64_t>(each.sm);
      recorded_.events.push_back(event);
    }
  }
}

}  // namespace sdk
}  // namespace gpusweep
