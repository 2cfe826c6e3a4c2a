#include <fmt/format.h>
#include <ranges>
#include <utility>

#include "explain/trace/program_rules.hpp"

namespace gpusweep::program_rules {
namespace {

// A shorter gap between two calls is the cost of making calls, and launch_bound's matter.
constexpr float least_host_work_ns = 30'000;

// The waits after which the host has nothing new to read, or only a number or two. With managed or
// mapped memory it can read results without a copy, so there it must also go straight on. A wait
// between the work of different streams may be all that keeps them in order.
class needless_waits {
 public:
  explicit needless_waits(const traced_program& program)
      : is_needless(program.plan.steps.size()),
        plan_(&program.plan),
        shares_memory_(program.makes_call(call_role::allocate_managed) ||
                       program.makes_call(call_role::map_host_memory)) {
    for (step_index i = 0; i < plan_->steps.size(); ++i) {
      const schedule_step& step = plan_->steps[i];
      if (i > 0 && step.event->process != plan_->steps[i - 1].event->process) end_process();
      if (step.kind == step_kind::work) see_work(*step.event);
      if (step.is_on_host()) see_on_host(i, step, program.is_in_main_part(step));
    }
    end_process();
  }

  std::vector<bool> is_needless;
  call_tally calls;
  std::int64_t scalar_reads = 0;

 private:
  static constexpr std::int64_t several_streams = -1;

  struct candidate {
    step_index wait;
    bool reads;
    bool goes_on = false;
  };

  // The waits between two stretches of work.
  struct pause {
    std::vector<candidate> waits;
    std::optional<std::int64_t> stream_before;
    bool reads = false;
  };

  void see_work(const trace_event& work) {
    if (work.kind == event_kind::copy_to_host) unread_bytes_ += static_cast<double>(work.bytes);
    stream_ = stream_.value_or(work.stream) == work.stream ? work.stream : several_streams;
  }

  void see_on_host(step_index index, const schedule_step& step, bool counts) {
    constexpr double scalar_bytes = 64;
    const step_link& since = plan_->links_of(index).front();
    if (!last_.waits.empty() && last_.waits.back().wait == since.from)
      last_.waits.back().goes_on = !shares_memory_ || since.lag_ns < least_host_work_ns;
    const bool reads_back =
        step.kind == step_kind::copy_return && step.event->kind == event_kind::copy_to_host;
    if (!reads_back && !is_wait(step.role)) return;
    if (stream_) end_pause();
    // PyTorch follows a copy that has blocked with a wait, which serves the same result.
    const bool repeats_last = since.from != no_step && since.from == last_needed_;
    if (unread_bytes_ > scalar_bytes || repeats_last) {
      last_needed_ = index;
    } else if (counts && step.duration_ns < longest_plain_call_ns) {
      last_.waits.push_back({index, unread_bytes_ > 0});
      last_.reads = last_.reads || unread_bytes_ > 0;
    }
    unread_bytes_ = 0;
  }

  // Once the work after it is known. Without any, its waits are the program's last.
  void end_pause() {
    const bool keeps_order = stream_ != last_.stream_before || stream_ == several_streams;
    for (const candidate& each : last_.waits) {
      if (!stream_ || !each.goes_on || (keeps_order && !last_.reads)) continue;
      is_needless[each.wait] = true;
      scalar_reads += each.reads ? 1 : 0;
      const trace_event& call = plan_->call_of(plan_->steps[each.wait]);
      calls.add(call, static_cast<double>(call.duration_ns()));
    }
    last_ = {{}, std::exchange(stream_, std::nullopt)};
  }

  void end_process() {
    end_pause();
    last_ = {};
    unread_bytes_ = 0;
  }

  const schedule* plan_;
  bool shares_memory_;
  double unread_bytes_ = 0;
  step_index last_needed_ = no_step;
  std::optional<std::int64_t> stream_;  // of the work since the last wait
  pause last_;
};

// The innermost of the program's ranges in which it spends most of that stretch.
std::string range_around(const trace& recorded, const trace_event& call, time_span stretch) {
  const trace_event* best = nullptr;
  for (const trace_event& each : recorded.events) {
    if (each.kind != event_kind::range || each.process != call.process) continue;
    const time_span both{std::max(each.start_ns, stretch.start_ns),
                         std::min(each.end_ns, stretch.end_ns)};
    if (2 * both.length_ns() > stretch.length_ns() &&
        (best == nullptr || each.duration_ns() < best->duration_ns()))
      best = &each;
  }
  return best != nullptr ? best->name.text() : "";
}

// A library may begin its work with calls that are too slight to be given a place.
const trace_event& placed_call_from(const schedule& plan, step_index first) {
  constexpr std::size_t most_passed_over = 32;
  const trace_event& call = plan.call_of(plan.steps[first]);
  for (const schedule_step& each :
       std::span(plan.steps).subspan(first) | std::views::take(most_passed_over)) {
    const trace_event& next = plan.call_of(each);
    if (next.process == call.process && next.thread == call.thread && !next.place.empty() &&
        next.start_ns - call.end_ns < std::llround(longest_plain_call_ns))
      return next;
  }
  return call;
}

}  // namespace

outcome default_stream(const traced_program& program) {
  const schedule& plan = program.plan;
  std::set<step_index> culprits;
  for (step_index i = 0; i < plan.steps.size(); ++i) {
    for (const step_link& each : plan.links_of(i)) {
      if (each.kind != link_kind::default_stream) continue;
      const bool is_legacy = plan.steps[i].event->stream_is == stream_kind::legacy;
      const schedule_step& legacy = plan.steps[is_legacy ? i : each.from];
      if (program.is_in_main_part(legacy)) culprits.insert(legacy.call);
    }
  }
  if (culprits.empty()) return std::nullopt;
  const double gain_ns = program.gain_ns([&](step_index i, float& /*duration_ns*/, auto links) {
    if (program.is_in_main_part(plan.steps[i])) drop_links(links, link_kind::default_stream);
  });
  if (!program.matters(gain_ns)) return std::nullopt;
  call_tally calls;
  for (const step_index each : culprits)
    calls.add(*plan.steps[each].event, static_cast<double>(plan.steps[each].event->duration_ns()));
  return calls.finding(
      program_rule::default_stream, gain_ns,
      fmt::format("{} used the default stream between work on other streams. Each waits for all of "
                  "those and holds them all back, so they never overlap across it.",
                  calls.calls_text()),
      "Give those calls a stream, or create the streams with cudaStreamNonBlocking. Use events "
      "where the order matters.");
}

outcome waits_too_often(const traced_program& program) {
  constexpr std::int64_t fewest_waits = 8;
  const needless_waits found(program);
  if (found.calls.count() < fewest_waits) return std::nullopt;
  const double gain_ns = program.gain_ns([&](step_index i, float& duration_ns, auto links) {
    if (!found.is_needless[i]) return;
    duration_ns = 0;
    drop_links(links, link_kind::awaited);
  });
  if (!program.matters(gain_ns)) return std::nullopt;
  const bool reads = found.scalar_reads > 0;
  return found.calls.finding(
      program_rule::waits_too_often, gain_ns,
      fmt::format(
          "{} waited for the device, and took {}. {} After each, the device is idle until "
          "the host has asked for more.",
          found.calls.calls_text(), found.calls.time_text(),
          reads ? fmt::format("For {} of them a few numbers were copied back, and for none more.",
                              grouped(found.scalar_reads))
                : "No result was copied back for them."),
      reads ? "Keep those numbers on the device, and read them once in many steps. Wait only then."
            : "Leave those waits out, since their stream keeps its work in order. Wait only before "
              "the host reads a result, or fills a pinned buffer again.");
}

outcome host_bound(const traced_program& program) {
  const schedule& plan = program.plan;
  const auto is_host_work = [&](step_index i, const step_link& link) {
    return (link.kind == link_kind::host_work ||
            program.host_function_before(i, link) != no_step) &&
           link.from != no_step && link.lag_ns >= least_host_work_ns &&
           program.is_in_main_part(plan.steps[link.from]) &&
           program.is_in_main_part(plan.steps[i]) && !program.is_spent_on_faults(i, link);
  };
  const double gain_ns = program.gain_ns([&](step_index i, float& /*duration_ns*/, auto links) {
    for (step_link& each : links) {
      if (is_host_work(i, each)) each.lag_ns = 0;
    }
  });
  if (!program.matters(gain_ns)) return std::nullopt;
  call_tally gaps;
  std::vector<std::pair<float, step_index>> lengths;
  const std::vector<const step_link*> critical = plan.critical_links();
  for (step_index i = 0; i < critical.size(); ++i) {
    if (critical[i] == nullptr || !is_host_work(i, *critical[i])) continue;
    const step_index function = program.host_function_before(i, *critical[i]);
    gaps.add(placed_call_from(plan, function != no_step ? function : i), critical[i]->lag_ns);
    lengths.emplace_back(critical[i]->lag_ns, i);
  }
  if (lengths.empty()) return std::nullopt;
  const auto [longest_ns, after] = std::ranges::max(lengths);
  const trace_event& call = plan.call_of(plan.steps[after]);
  const std::string range = range_around(*program.recorded, call,
                                         {call.start_ns - std::llround(longest_ns), call.start_ns});
  return gaps.finding(
      program_rule::host_bound, gain_ns,
      fmt::format("The host spent {} on its own code in {} gap{} between calls that lie on the "
                  "critical path. The place is the call that ends a gap, or that gives a stream "
                  "that code. The longest took {}{}.",
                  gaps.time_text(), grouped(gaps.count()), gaps.count() == 1 ? "" : "s",
                  duration_in_words(longest_ns), range.empty() ? "" : ", in " + range),
      "Make that code faster, or give the device its next work before it, such as the next "
      "frame's. A profiler of the CPU shows what it does.");
}

}  // namespace gpusweep::program_rules
