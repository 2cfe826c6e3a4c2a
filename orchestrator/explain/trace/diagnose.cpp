#include "explain/trace/diagnose.hpp"

#include <fmt/format.h>

#include "analysis/trace/time_account.hpp"
#include "base/sort_by.hpp"
#include "explain/trace/program_rules.hpp"

namespace gpusweep {
namespace {

constexpr std::array all_program_rules{
    program_rules::default_stream,    program_rules::pageable_copies,
    program_rules::managed_faults,    program_rules::managed_launch,
    program_rules::full_queue,        program_rules::polling_contention,
    program_rules::launch_contention, program_rules::launch_bound,
    program_rules::waits_too_often,   program_rules::allocates_in_loop,
    program_rules::small_copies,      program_rules::compiles_at_start,
    program_rules::host_bound};

std::vector<std::string> notes_on(const traced_program& program,
                                  const std::vector<program_finding>& findings) {
  const bool explains_launches =
      std::ranges::count(findings, program_rule::managed_launch, &program_finding::rule) > 0;
  double unexplained_ns = 0;
  program.for_each(step_kind::call, [&](step_index /*index*/, const schedule_step& step) {
    const bool is_usually_quick =
        is_wait(step.role) ||
        (step.role == call_role::launch && !step.is_first_launch && !explains_launches);
    if (is_usually_quick && step.duration_ns >= longest_plain_call_ns &&
        program.is_in_main_part(step))
      unexplained_ns += step.duration_ns;
  });
  const std::vector<const step_link*> critical = program.plan.critical_links();
  program.for_each(step_kind::work, [&](step_index index, const schedule_step& step) {
    const step_link* held_by = critical[index];
    if (held_by != nullptr && held_by->from != no_step &&
        program.host_function_before(index, *held_by) == no_step &&
        program.main_part.span.holds(step.event->start_ns) &&
        held_by->lag_ns >= longest_staging_ns(*step.event))
      unexplained_ns += held_by->lag_ns;
  });
  std::vector<std::string> notes;
  if (program.matters(unexplained_ns / 3)) {
    notes.push_back(fmt::format(
        "Calls and work waited {} longer, over all threads, than anything recorded explains. The "
        "trace may lack kernels, or another program "
        "may have used the device. No fix is credited "
        "with that time.",
        duration_in_words(unexplained_ns)));
  }
  std::int64_t work = 0;
  std::int64_t without_call = 0;
  program.for_each(step_kind::work, [&](step_index index, const schedule_step& step) {
    ++work;
    without_call += step.call == index ? 1 : 0;
  });
  if (10 * without_call > work) {
    notes.push_back(
        fmt::format("The trace lacks the calls of {} of its {} kernels and copies, so causes on "
                    "the host may be "
                    "missed.",
                    grouped(without_call), grouped(work)));
  }
  return notes;
}

std::string study_of(program_rule rule) {
  switch (rule) {
    case program_rule::default_stream:
    case program_rule::pageable_copies:
      return "concurrent-kernels";
    case program_rule::managed_faults:
    case program_rule::managed_launch:
    case program_rule::allocates_in_loop:
      return "memory-modes";
    case program_rule::full_queue:
    case program_rule::launch_bound:
      return "launch-queue";
    case program_rule::polling_contention:
    case program_rule::waits_too_often:
      return "persistent-kernel";
    case program_rule::launch_contention:
      return "launch-contention";
    default:
      return "";
  }
}

}  // namespace

diagnosed_trace diagnose(const trace& recorded, std::int64_t end_ns, const fact_map& facts) {
  for (const trace_event& each : recorded.events) end_ns = std::max(end_ns, each.end_ns);
  diagnosed_trace made;
  diagnosis& found = made.found;
  if (std::ranges::none_of(recorded.events, &trace_event::is_work)) {
    made.main_part.span = {0, end_ns};
    found.whole[time_share::idle] = static_cast<double>(end_ns) / 1e3;
    found.notes = {
        "The trace has no kernel and no copy. Either the program never used CUDA, or the profiler "
        "didn't record the GPU."};
    return made;
  }
  {
    const traced_program program(recorded, facts);
    made.main_part = program.main_part;
    for (const auto rule : all_program_rules) {
      if (program_rules::outcome each = rule(program)) found.findings.push_back(std::move(*each));
    }
    found.notes = notes_on(program, found.findings);
  }
  rank(found.findings);
  const time_span main = made.main_part.span;
  const device_activity activity(recorded);
  found.whole = activity.shares({0, end_ns}, main);
  found.in_frames = activity.shares(made.main_part.all_frames(), made.main_part.all_frames());
  found.frames = std::ssize(made.main_part.starts_ns);
  found.frame_range = made.main_part.range;
  found.kernels = kernel_totals(recorded);
  return made;
}

// What may win something comes before what wins nothing.
double most_to_win_us(const program_finding& found) {
  return found.at_most_us.value_or(found.gain ? found.gain->time_us : 1);
}

void rank(std::vector<program_finding>& findings) {
  sort_by(findings, [](const program_finding& each) { return -most_to_win_us(each); });
}

std::string headline_of(const program_finding& found) {
  if (const auto& gain = found.gain) {
    return fmt::format(
        "{}a measured gain of {} ({} to {}), at {}",
        found.at_most_us
            ? fmt::format("at most {} to win, and ", duration_in_words(*found.at_most_us * 1e3))
            : "",
        duration_in_words(gain->time_us * 1e3), duration_in_words(gain->low_us * 1e3),
        duration_in_words(gain->high_us * 1e3), found.place);
  }
  if (!found.at_most_us) return "an unknown time to win, at " + found.place;
  if (*found.at_most_us == 0) return "nothing to win, at " + found.place;
  return fmt::format("at most {} to win, at {}", duration_in_words(*found.at_most_us * 1e3),
                     found.place);
}

std::string fix_and_study(const program_finding& found) {
  const std::string study = study_of(found.rule);
  return study.empty() ? found.fix
                       : fmt::format("{} The study {} measures this.", found.fix, study);
}

}  // namespace gpusweep
