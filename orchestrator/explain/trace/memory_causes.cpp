#include <fmt/format.h>
#include <utility>

#include "analysis/statistics.hpp"
#include "explain/trace/program_rules.hpp"
#include "model/readable.hpp"

namespace gpusweep::program_rules {
namespace {

bool has_migrations(const trace& recorded) {
  return std::ranges::count(recorded.events, event_kind::migration, &trace_event::kind) > 0;
}

// Without records of faults, all that shows is a host that works between its kernels.
outcome possible_faults(const traced_program& program) {
  if (!program.makes_call(call_role::allocate_managed) || program.makes_call(call_role::prefetch) ||
      program.main_part.starts_ns.size() < 2)
    return std::nullopt;
  call_tally kernels;
  double time_ns = 0;
  bool has_paused = false;
  for (step_index i = 0; i < program.plan.steps.size(); ++i) {
    const schedule_step& step = program.plan.steps[i];
    if (!program.is_in_main_part(step)) continue;
    const step_link& since = program.plan.links_of(i).front();
    if (step.kind == step_kind::call && since.from != no_step &&
        is_wait(program.plan.steps[since.from].role))
      has_paused = since.lag_ns >= longest_plain_lag_ns;
    if (step.event->kind != event_kind::kernel || !std::exchange(has_paused, false)) continue;
    kernels.add(program.plan.call_of(step), step.duration_ns);
    time_ns += step.duration_ns;
  }
  if (kernels.count() < 2 || !program.matters(time_ns)) return std::nullopt;
  return kernels.finding(
      program_rule::managed_faults, std::nullopt,
      fmt::format(
          "The program has managed memory and never prefetches, and {} kernels that follow "
          "work on the host took {}. If both touch that memory, its pages move one fault at "
          "a time. This is a guess, since the trace has no records of page faults.",
          grouped(kernels.count()), kernels.time_text()),
      "Record again with page faults, or try cudaMemPrefetchAsync before the kernel.");
}

// By default a pool gives its memory back at each wait, which then takes longer too.
outcome refills_pool(const traced_program& program) {
  constexpr float quick_call_ns = 20'000;
  const schedule& plan = program.plan;
  std::vector<bool> is_saved(plan.steps.size());
  call_tally calls;
  bool has_refilled = false;
  program.for_each(step_kind::call, [&](step_index index, const schedule_step& step) {
    if (!program.is_in_main_part(step)) return;
    if (is_wait(step.role)) is_saved[index] = std::exchange(has_refilled, false);
    if (step.role != call_role::allocate_from_pool || step.duration_ns < quick_call_ns) return;
    is_saved[index] = has_refilled = true;
    calls.add(*step.event, step.duration_ns);
  });
  if (calls.count() < 5) return std::nullopt;
  const double gain_ns = program.gain_ns([&](step_index i, float& duration_ns, auto /*links*/) {
    if (is_saved[i]) duration_ns = 0;
  });
  if (!program.matters(gain_ns)) return std::nullopt;
  return calls.finding(
      program_rule::allocates_in_loop, gain_ns,
      fmt::format("{} took {}, so their pool had to get new memory again and again.",
                  calls.calls_text(), calls.time_text()),
      "Let the pool keep its memory: raise cudaMemPoolAttrReleaseThreshold.");
}

}  // namespace

outcome allocates_in_loop(const traced_program& program) {
  constexpr std::int64_t fewest_pairs = 3;
  const auto counts = [&](const schedule_step& step) {
    return step.kind == step_kind::call && program.is_in_main_part(step) &&
           (is_allocation(step.role) || step.role == call_role::free);
  };
  call_tally calls;
  std::int64_t frees = 0;
  program.for_each(step_kind::call, [&](step_index /*index*/, const schedule_step& step) {
    if (!counts(step)) return;
    calls.add(*step.event, static_cast<double>(step.event->duration_ns()));
    frees += step.role == call_role::free ? 1 : 0;
  });
  if (std::min(frees, calls.count() - frees) < fewest_pairs) return refills_pool(program);
  const double gain_ns = program.gain_ns([&](step_index i, float& duration_ns, auto links) {
    if (!counts(program.plan.steps[i])) return;
    duration_ns = 0;
    drop_links(links, link_kind::awaited);
  });
  if (!program.matters(gain_ns)) return std::nullopt;
  return calls.finding(
      program_rule::allocates_in_loop, gain_ns,
      fmt::format(
          "{} allocated and freed memory again and again, and took {}. Freeing also waits for "
          "the device.",
          calls.calls_text(), calls.time_text()),
      "Allocate once before the loop, or use a pool (cudaMallocAsync and cudaFreeAsync).");
}

outcome managed_faults(const traced_program& program) {
  if (!has_migrations(*program.recorded)) return possible_faults(program);
  double bytes = 0;
  for (const trace_event& each : program.recorded->events)
    bytes += each.kind == event_kind::migration ? static_cast<double>(each.bytes) : 0;
  const schedule& plan = program.plan;
  call_tally kernels;
  call_tally gaps;
  const double traced_gain_ns = program.gain_ns([&](step_index i, float& duration_ns, auto links) {
    const trace_event& event = *plan.steps[i].event;
    if (event.kind == event_kind::kernel) {
      const auto held_ns =
          static_cast<float>(program.moving_pages.covered_ns({event.start_ns, event.end_ns}));
      if (held_ns > 0) kernels.add(plan.call_of(plan.steps[i]), held_ns);
      duration_ns -= held_ns;
    } else if (program.is_spent_on_faults(i, links.front())) {
      gaps.add(event, std::exchange(links.front().lag_ns, 0.0F));
    }
  });
  // A fault takes this many times as long while it is recorded.
  constexpr double stretch_of_faults = 1.4;
  const double gain_ns = traced_gain_ns / stretch_of_faults;
  if (kernels.count() + gaps.count() == 0 || !program.matters(gain_ns)) return std::nullopt;
  std::string seen = readable(bytes, "B") + " of managed memory moved on demand.";
  if (kernels.count() > 0) {
    seen += fmt::format(" {} launches waited {} for their pages.", grouped(kernels.count()),
                        kernels.time_text());
  }
  if (gaps.count() > 0) {
    seen +=
        fmt::format(" The host faulted in {} gaps between calls, which took {} under the tracer.",
                    grouped(gaps.count()), gaps.time_text());
  }
  return (kernels.count() > 0 ? kernels : gaps)
      .finding(program_rule::managed_faults, gain_ns, seen,
               "Prefetch it before each side uses it (cudaMemPrefetchAsync), keep it on one side, "
               "or copy it from pinned memory.");
}

// A device without concurrent managed access, such as a Jetson's, maintains the caches of all
// globally attached memory at each launch. It has no page faults.
outcome managed_launch(const traced_program& program) {
  constexpr float slow_launch_ns = 60'000;
  constexpr float usual_launch_ns = 5'000;
  if (!program.makes_call(call_role::allocate_managed) || has_migrations(*program.recorded))
    return std::nullopt;
  const auto counts = [&](const schedule_step& step) {
    return step.kind == step_kind::call && step.role == call_role::launch &&
           !step.is_held_by_queue && !step.is_first_launch;
  };
  call_tally calls;
  std::vector<double> times_ns;
  program.for_each(step_kind::call, [&](step_index /*index*/, const schedule_step& step) {
    if (!counts(step)) return;
    calls.add(*step.event, static_cast<double>(step.event->duration_ns()));
    times_ns.push_back(step.duration_ns);
  });
  if (times_ns.size() < 5 || median(times_ns) < slow_launch_ns) return std::nullopt;
  const double gain_ns = program.gain_ns([&](step_index i, float& duration_ns, auto /*links*/) {
    if (counts(program.plan.steps[i])) duration_ns = std::min(duration_ns, usual_launch_ns);
  });
  if (!program.matters(gain_ns)) return std::nullopt;
  return calls.finding(
      program_rule::managed_launch, gain_ns,
      fmt::format("The program has managed memory, and {} typically took {} each. The likely cause "
                  "is that the driver prepares all managed memory at each launch, as on a Jetson.",
                  calls.calls_text(), duration_in_words(median(times_ns))),
      "Attach each buffer to the stream that uses it (cudaStreamAttachMemAsync), or use pinned or "
      "device memory.");
}

outcome polling_contention(const traced_program& program) {
  constexpr float least_resident_ns = 10e6;
  if (!program.makes_call(call_role::map_host_memory)) return std::nullopt;
  const schedule_step* longest = nullptr;
  program.for_each(step_kind::work, [&](step_index /*index*/, const schedule_step& step) {
    if (step.event->kind == event_kind::kernel &&
        (longest == nullptr || step.duration_ns > longest->duration_ns))
      longest = &step;
  });
  if (longest == nullptr || longest->duration_ns < least_resident_ns ||
      2 * longest->event->duration_ns() < program.main_part.span.length_ns())
    return std::nullopt;
  const trace_event& kernel = *longest->event;
  const double warps = static_cast<double>(kernel.blocks) * std::ceil(kernel.threads / 32.0);
  std::vector<time_span> in_calls;
  program.for_each(step_kind::call, [&](step_index /*index*/, const schedule_step& step) {
    in_calls.push_back({step.event->start_ns, step.event->end_ns});
  });
  const std::int64_t calling_ns =
      interval_set(std::move(in_calls)).covered_ns({kernel.start_ns, kernel.end_ns});
  if (warps < 2 || 10 * calling_ns > kernel.duration_ns()) return std::nullopt;
  return program_finding{
      program_rule::polling_contention,
      kernel.name.text(),
      1,
      longest->duration_ns / 1e3,
      std::nullopt,
      fmt::format("This kernel stayed for {} with {:.0f} warps, while the host made next to no "
                  "calls and had mapped its memory. It may poll that memory, and the reads of "
                  "many warps queue up. This is a guess, since a trace doesn't look into a kernel.",
                  duration_in_words(longest->duration_ns), warps),
      "If more than one thread polls the host, let one do it and pass the word on through device "
      "memory (handoff.cuh)."};
}

}  // namespace gpusweep::program_rules
