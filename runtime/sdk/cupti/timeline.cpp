#include "sdk/cupti/timeline.hpp"

#include <algorithm>
#include <iomanip>
#include <map>

#include "support/failure.hpp"

namespace gpusweep {
namespace sdk {
namespace {

// In a phase. The rest is left out, and the phase's name says so.
const std::size_t most_spans = 20000;

const double gap_ns = 1e4;

// The runtime makes its own calls to the driver, which would only repeat it.
std::vector<const activity*> within(const activity& phase, const std::vector<activity>& all) {
  std::vector<const activity*> kept;
  std::map<std::uint32_t, std::uint64_t> in_runtime_until;
  for (const activity& each : all) {
    if (each.end < phase.start || each.start > phase.end) continue;
    if (each.kind == activity_kind::runtime_call) in_runtime_until[each.track] = each.end;
    if (each.kind != activity_kind::driver_call || each.end > in_runtime_until[each.track])
      kept.push_back(&each);
  }
  return kept;
}

std::string with_count(const std::string& name, std::size_t spans) {
  return spans <= most_spans ? name
                             : concat(name, " (the first ", most_spans, " of ", spans, " spans)");
}

}  // namespace

void timeline::watch(const std::string& name, const std::function<void()>& action) {
  const std::uint64_t start = tracer::now();
  action();
  phases_.push_back({activity_kind::runtime_call, start, tracer::now(), 0, name, 0});
}

void timeline::collect() {
  const std::vector<activity> all = tracer::take();
  for (const activity& each : phases_) add_phase(each, all);
  phases_.clear();
}

void timeline::add_phase(const activity& phase, const std::vector<activity>& all) {
  // A resident kernel began long before, and goes on after.
  const auto shown = [&](std::uint64_t time) {
    return shown_ns_ +
           static_cast<double>(std::min(std::max(time, phase.start), phase.end) - phase.start);
  };
  std::vector<const activity*> spans = within(phase, all);
  add("phase", 0, shown(phase.start), shown(phase.end), with_count(phase.name, spans.size()));
  spans.resize(std::min(spans.size(), most_spans));
  first_kernel_ns_ = shown(phase.end);
  for (const activity* each : spans) {
    const bool on_device = each->kind == activity_kind::kernel || each->kind == activity_kind::copy;
    add(on_device ? "device" : "call", each->track, shown(each->start), shown(each->end),
        each->name);
    if (each->kind == activity_kind::kernel)
      first_kernel_ns_ = std::min(first_kernel_ns_, shown(each->start));
  }
  shown_ns_ = shown(phase.end) + gap_ns;
}

void timeline::add_blocks(const std::vector<block_span>& blocks, std::size_t blocks_per_launch) {
  const std::size_t launches = blocks.size() / blocks_per_launch;
  const std::size_t in_launch = std::min(blocks_per_launch, most_spans / launches);
  for (std::size_t launch = 0; launch < launches; ++launch) {
    for (std::size_t i = 0; i < in_launch; ++i) {
      const block_span& each = blocks[launch * blocks_per_launch + i];
      add("block", each.sm, first_kernel_ns_ + each.start_ns, first_kernel_ns_ + each.end_ns,
          concat("block ", i, " of ", blocks_per_launch,
                 launches > 1 ? concat(", launch ", launch + 1) : ""));
    }
  }
}

void timeline::add(const char* kind, std::uint64_t track, double start_ns, double end_ns,
                   const std::string& name) {
  text_ += concat(kind, '\t', track, '\t', std::fixed, std::setprecision(3), start_ns / 1e3, '\t',
                  (end_ns - start_ns) / 1e3, '\t', name, '\n');
}

}  // namespace sdk
}  // namespace gpusweep
