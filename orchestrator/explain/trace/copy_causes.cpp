#include <fmt/format.h>

#include "explain/trace/program_rules.hpp"
#include "model/readable.hpp"

namespace gpusweep::program_rules {
namespace {

// Below this, a copy costs its call rather than its bytes, and the driver stages pageable ones.
constexpr std::int64_t small_copy_bytes = 64 << 10;
constexpr float queued_call_ns = 3'000;

// That of the trace's own large copies with pinned memory, or else about PCIe 5's over 16 lanes.
// Pinning never makes a copy slower.
double pinned_bytes_per_ns(const trace& recorded) {
  double pinned = 0;
  double any = 55;
  for (const trace_event& each : recorded.events) {
    if (!each.is_copy() || each.kind == event_kind::other_copy || each.bytes < (1 << 20) ||
        each.duration_ns() <= 0)
      continue;
    const double rate = static_cast<double>(each.bytes) / static_cast<double>(each.duration_ns());
    if (each.memory == host_memory::pinned) pinned = std::max(pinned, rate);
    any = std::max(any, rate);
  }
  return pinned > 0 ? pinned : any;
}

void shorten_copy(const trace_event& copy, double bytes_per_ns, float& duration_ns) {
  duration_ns =
      std::min(duration_ns, static_cast<float>(static_cast<double>(copy.bytes) / bytes_per_ns));
}

// For each small copy's call, whether one larger copy could stand for it and others. That is so in
// a row of eight or more that go one way, with no kernel between them.
struct copy_rows {
  explicit copy_rows(const traced_program& program) : is_merged(program.plan.steps.size()) {
    std::map<std::pair<std::int32_t, std::int64_t>, std::vector<const schedule_step*>> by_thread;
    program.for_each(step_kind::work, [&](step_index /*index*/, const schedule_step& step) {
      const trace_event& call = program.plan.call_of(step);
      if (!call.is_on_host()) return;
      auto& row = by_thread[{call.process, call.thread}];
      const bool is_small = step.event->is_copy() && step.event->bytes < small_copy_bytes &&
                            step.role != call_role::graph_launch;
      if (!row.empty() && (!is_small || row.back()->event->kind != step.event->kind))
        end_row(program.plan, row);
      if (is_small) row.push_back(&step);
    });
    for (auto& [thread, row] : by_thread) end_row(program.plan, row);
  }

  void end_row(const schedule& plan, std::vector<const schedule_step*>& row) {
    constexpr std::size_t shortest_row = 8;
    if (row.size() >= shortest_row) {
      ++rows;
      for (const schedule_step* each : row) {
        // The last one stays, since the host may wait for it.
        is_merged[each->call] = each != row.back();
        calls.add(plan.call_of(*each), static_cast<double>(plan.call_of(*each).duration_ns()));
        bytes += static_cast<double>(each->event->bytes);
      }
    }
    row.clear();
  }

  std::vector<bool> is_merged;
  call_tally calls;
  std::int64_t rows = 0;
  double bytes = 0;
};

}  // namespace

outcome pageable_copies(const traced_program& program) {
  const schedule& plan = program.plan;
  std::vector<bool> is_pinned(plan.steps.size());
  call_tally calls;
  double bytes = 0;
  double copying_ns = 0;
  bool is_in_main_part = false;
  program.for_each(step_kind::work, [&](step_index /*index*/, const schedule_step& step) {
    const trace_event& copy = *step.event;
    if (!copy.is_copy() || copy.memory != host_memory::pageable || copy.bytes < small_copy_bytes ||
        step.role == call_role::graph_launch)
      return;
    is_pinned[step.call] = true;
    calls.add(plan.call_of(step), static_cast<double>(plan.call_of(step).duration_ns()));
    bytes += static_cast<double>(copy.bytes);
    copying_ns += step.duration_ns;
    is_in_main_part = is_in_main_part || program.is_in_main_part(step);
  });
  if (calls.count() == 0) return std::nullopt;
  const double rate = pinned_bytes_per_ns(*program.recorded);
  const double gain_ns = program.gain_ns([&](step_index i, float& duration_ns, auto links) {
    const schedule_step& step = plan.steps[i];
    if (!is_pinned[step.call]) return;
    if (step.kind == step_kind::work) {
      shorten_copy(*step.event, rate, duration_ns);
      for (step_link& each : links) {
        if (each.lag_ns < longest_staging_ns(*step.event))
          each.lag_ns = std::min(each.lag_ns, queued_call_ns);
      }
      return;
    }
    if (step.kind == step_kind::call) {
      duration_ns = std::min(duration_ns, queued_call_ns);
    } else if (duration_ns < longest_staging_ns(*step.event)) {
      duration_ns = 0;
    }
    if (step.role == call_role::async_copy) drop_links(links, link_kind::awaited);
  });
  if (!program.matters(gain_ns)) return std::nullopt;
  return calls.finding(
      program_rule::pageable_copies, gain_ns,
      fmt::format("{} moved {} of pageable memory at {}, and took {}{}. The driver stages such a "
                  "copy, and holds the host up even if the call is asynchronous.",
                  calls.calls_text(), readable(bytes, "B"),
                  readable(bytes / std::max(1.0, copying_ns), "GB/s"), calls.time_text(),
                  is_in_main_part ? "" : ", all outside the repeating part"),
      "Copy from pinned memory that is allocated once (cudaMallocHost; in PyTorch, pin_memory with "
      "non_blocking), and wait for each copy before the host uses its buffer. Pinning takes time "
      "too, so it pays only for a buffer that is used again.");
}

outcome small_copies(const traced_program& program) {
  const copy_rows found(program);
  if (found.rows == 0) return std::nullopt;
  const double rate = pinned_bytes_per_ns(*program.recorded);
  const double gain_ns = program.gain_ns([&](step_index i, float& duration_ns, auto links) {
    const schedule_step& step = program.plan.steps[i];
    if (!found.is_merged[step.call]) return;
    if (step.kind == step_kind::work) {
      shorten_copy(*step.event, rate, duration_ns);
    } else if (duration_ns < longest_plain_call_ns) {
      duration_ns = 0;
      drop_links(links, link_kind::awaited);
    }
    for (step_link& each : links) {
      if (each.lag_ns < longest_plain_lag_ns) each.lag_ns = std::min(each.lag_ns, 0.0F);
    }
  });
  if (!program.matters(gain_ns)) return std::nullopt;
  return found.calls.finding(
      program_rule::small_copies, gain_ns,
      fmt::format("{} moved {} each on average, {} in a row, and took {}. Such a copy costs its "
                  "call, whatever its size.",
                  found.calls.calls_text(),
                  readable(found.bytes / static_cast<double>(found.calls.count()), "B"),
                  grouped(found.calls.count() / found.rows), found.calls.time_text()),
      "Keep the pieces in one buffer and copy it once, or use cudaMemcpy2D for the rows of a "
      "table.");
}

}  // namespace gpusweep::program_rules
