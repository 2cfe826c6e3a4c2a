#include "explain/trace/measured_gains.hpp"

#include <fmt/format.h>
#include <numeric>

#include "analysis/judge/comparison.hpp"
#include "explain/trace/diagnose.hpp"
#include "model/readable.hpp"

namespace gpusweep {
namespace {

using protocol::call_group;
using protocol::change;

// A change, a cause that it stands for the fix of, and the calls that show its habit.
struct fix_from_outside {
  change changed;
  program_rule rule;
  call_group calls;
  std::int64_t fewest_calls;
  std::string_view function;  // that stands for those calls
  std::string_view fix;
};

constexpr std::array fixes_from_outside{
    fix_from_outside{
        change::non_blocking_streams, program_rule::default_stream, call_group::blocking_streams, 1,
        "cudaStreamCreate",
        "Create the streams with cudaStreamNonBlocking, and use events where order matters."},
    fix_from_outside{
        change::pinned_copies, program_rule::pageable_copies, call_group::pageable_copies, 2,
        "cudaMemcpy",
        "Copy from pinned memory that is allocated once (cudaMallocHost), and wait for each "
        "copy before the host uses its buffer."},
    fix_from_outside{
        change::pooled_allocations, program_rule::allocates_in_loop, call_group::allocations, 3,
        "cudaMalloc",
        "Allocate once before the loop, or use a pool (cudaMallocAsync and cudaFreeAsync)."},
    fix_from_outside{
        change::prefetched, program_rule::managed_faults, call_group::managed_allocations, 1,
        "cudaMallocManaged",
        "Prefetch managed memory before the kernel that uses it (cudaMemPrefetchAsync)."},
    fix_from_outside{change::zero_copy, program_rule::managed_launch,
                     call_group::managed_allocations, 1, "cudaMallocManaged",
                     "Use mapped memory of the host (cudaHostAlloc) in place of managed memory."},
    fix_from_outside{change::zero_copy, program_rule::managed_faults,
                     call_group::managed_allocations, 1, "", ""}};

const call_total* calls_for(const fix_from_outside& known, const diagnosis& found) {
  const auto calls = std::ranges::find(found.calls, known.calls, &call_total::group);
  return calls != found.calls.end() && calls->count >= known.fewest_calls ? &*calls : nullptr;
}

struct judged_trial {
  std::optional<measured_gain> gain;
  double as_written_us = 0;
  std::string sentence;
};

judged_trial judged(const change_trial& trial) {
  const std::string name = name_of_change(trial.changed);
  if (trial.status != cell_status::ok) {
    const bool is_named = trial.detail.find(name) != std::string::npos;
    return {{},
            0,
            fmt::format("No gain is given{}: {}.", is_named ? "" : " for " + name, trial.detail)};
  }
  judged_side before(trial.as_written_us);
  judged_side after(trial.changed_us);
  before.rounds.resize(before.values.size());
  std::iota(before.rounds.begin(), before.rounds.end(), 1);
  after.rounds = before.rounds;
  const comparison found = judge_rounds(before, after, {.sides = relation::one_run});
  if (!found.ci_low || !found.ci_high)
    return {{}, 0, fmt::format("No gain is given for {}: its rounds are too few.", name)};
  const measured_gain gain{found.a - found.b, found.a * (1 - *found.ci_high),
                           found.a * (1 - *found.ci_low)};
  return {gain, found.a,
          fmt::format("With {}, its work took {} instead of {}, over {} rounds{}.", name,
                      readable(found.b, "us"), readable(found.a, "us"), before.values.size(),
                      trial.is_verified ? ", and it copied back and printed the same results"
                                        : ", but that is " + trial.detail)};
}

void add_trial(program_finding& to, const judged_trial& trial) {
  to.tried += (to.tried.empty() ? "" : " ") + trial.sentence;
  if (trial.gain && to.at_most_us && trial.gain->low_us > 1.25 * *to.at_most_us) {
    to.tried +=
        " That is more than the trace accounts for, so the change also wins outside the repeating "
        "part, or takes away a wait that the program needs.";
  }
  if (trial.gain && (!to.gain || trial.gain->time_us > to.gain->time_us)) to.gain = trial.gain;
}

void add_finding_without_trace(diagnosis& found, change changed, const judged_trial& trial) {
  constexpr double least_share = 0.03;
  if (!trial.gain || trial.gain->low_us <= 0 ||
      trial.gain->time_us < least_share * trial.as_written_us) {
    found.notes.push_back(trial.sentence);
    return;
  }
  const fix_from_outside& known =
      *std::ranges::find(fixes_from_outside, changed, &fix_from_outside::changed);
  const call_total& calls = *calls_for(known, found);
  program_finding& made = found.findings.emplace_back();
  made.rule = known.rule;
  made.place = known.function;
  made.count = calls.count;
  made.time_us = calls.time_us;
  made.seen = "There is no trace, so only the change that was tried shows this cause.";
  made.fix = known.fix;
  add_trial(made, trial);
}

}  // namespace

std::vector<change> changes_to_try(const diagnosis& found) {
  std::vector<change> all;
  for (const fix_from_outside& each : fixes_from_outside) {
    const bool is_suggested =
        found.has_trace ? std::ranges::count(found.findings, each.rule, &program_finding::rule) > 0
                        : calls_for(each, found) != nullptr;
    if (is_suggested && std::ranges::count(all, each.changed) == 0) all.push_back(each.changed);
  }
  return all;
}

void add_gains(diagnosis& found, const std::vector<change_trial>& trials) {
  for (const change_trial& each : trials) {
    const judged_trial trial = judged(each);
    if (!found.has_trace) {
      add_finding_without_trace(found, each.changed, trial);
      continue;
    }
    for (const fix_from_outside& known : fixes_from_outside) {
      const auto cause = std::ranges::find(found.findings, known.rule, &program_finding::rule);
      if (known.changed == each.changed && cause != found.findings.end()) add_trial(*cause, trial);
    }
  }
  rank(found.findings);
}

}  // namespace gpusweep
