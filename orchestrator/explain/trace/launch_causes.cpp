#include <fmt/format.h>

#include "analysis/statistics.hpp"
#include "explain/trace/program_rules.hpp"

namespace gpusweep::program_rules {
namespace {

// The launches that a graph could replace: all but the first of each row that a thread makes with
// no wait between them.
struct launch_rows {
  explicit launch_rows(const traced_program& program) : is_in_graph(program.plan.steps.size()) {
    const schedule& plan = program.plan;
    std::map<std::pair<std::int32_t, std::int64_t>, row> by_thread;
    program.for_each(step_kind::call, [&](step_index index, const schedule_step& step) {
      row& open = by_thread[{step.event->process, step.event->thread}];
      const bool waits =
          is_wait(step.role) || step.role == call_role::free ||
          (index + 2 < plan.steps.size() && plan.steps[index + 2].kind == step_kind::copy_return &&
           plan.steps[index + 2].call == index);
      if (waits || !program.is_in_main_part(step) ||
          plan.links_of(index).front().lag_ns >= longest_plain_call_ns)
        open = {};
      if (!waits && program.is_in_main_part(step)) add(plan, open, index);
    });
  }

  struct row {
    std::vector<step_index> undecided;
    std::size_t launches = 0;
  };

  void add(const schedule& plan, row& open, step_index index) {
    constexpr std::size_t shortest_row = 3;
    if (open.launches > 0) open.undecided.push_back(index);
    if (plan.steps[index].role != call_role::launch || ++open.launches < shortest_row) return;
    for (const step_index each : open.undecided) {
      const schedule_step& step = plan.steps[each];
      is_in_graph[each] = !is_allocation(step.role);
      if (step.role == call_role::launch)
        calls.add(*step.event, static_cast<double>(step.event->duration_ns()));
    }
    open.undecided.clear();
  }

  std::vector<bool> is_in_graph;
  call_tally calls;
};

bool is_plain_launch(const traced_program& program, const schedule_step& step) {
  return step.role == call_role::launch && !step.is_held_by_queue && !step.is_first_launch &&
         step.duration_ns < longest_plain_call_ns && program.is_in_main_part(step);
}

// The one thread that would take those threads' place must make all their calls in turn, though
// each at its quickest. What it would wait for may overlap.
double time_of_one_thread_ns(const traced_program& program,
                             const std::set<std::pair<std::int32_t, std::int64_t>>& threads) {
  std::map<const std::string*, std::vector<double>> by_function;
  program.for_each(step_kind::call, [&](step_index /*index*/, const schedule_step& step) {
    const trace_event& call = *step.event;
    if (!program.is_in_main_part(step) || !threads.contains({call.process, call.thread})) return;
    // A copy that holds up its call can't overlap.
    const bool is_copy = step.role == call_role::copy || step.role == call_role::async_copy;
    by_function[&call.name.text()].push_back(is_copy ? static_cast<double>(call.duration_ns())
                                                     : step.duration_ns);
  });
  double total_ns = 0;
  for (const auto& [function, times_ns] : by_function)
    total_ns += quantile(times_ns, 0.01) * static_cast<double>(times_ns.size());
  return total_ns;
}

// A process's first call that needs a context spends long on making it.
bool makes_context(call_role role) {
  return is_allocation(role) || role == call_role::free || role == call_role::launch ||
         role == call_role::copy || role == call_role::async_copy;
}

}  // namespace

outcome launch_bound(const traced_program& program) {
  const launch_rows found(program);
  if (found.calls.count() < 20) return std::nullopt;
  std::vector<double> kernels_ns;
  std::int64_t starved = 0;
  const schedule& plan = program.plan;
  program.for_each(step_kind::work, [&](step_index /*index*/, const schedule_step& step) {
    if (!found.is_in_graph[step.call] || step.event->kind != event_kind::kernel) return;
    kernels_ns.push_back(step.duration_ns);
    constexpr std::int64_t prompt_ns = 15'000;
    starved += step.event->start_ns - plan.call_of(step).end_ns < prompt_ns ? 1 : 0;
  });
  if (kernels_ns.empty()) return std::nullopt;
  const double gain_ns = program.gain_ns([&](step_index i, float& duration_ns, auto links) {
    const schedule_step& step = plan.steps[i];
    if (!found.is_in_graph[step.call]) return;
    if (step.is_on_host() && duration_ns < longest_plain_call_ns) duration_ns = 0;
    for (step_link& each : links) {
      if (step.is_on_host() || each.lag_ns < longest_plain_lag_ns)
        each.lag_ns = std::min(each.lag_ns, 0.0F);
    }
  });
  // A graph also closes the gaps between the kernels of a long queue, but only in part.
  const bool is_starved = 4 * starved >= std::ssize(kernels_ns);
  if (!program.matters(is_starved ? gain_ns : gain_ns / 4)) return std::nullopt;
  return found.calls.finding(
      program_rule::launch_bound, gain_ns,
      fmt::format("{} launched kernels of typically {}, and took {}. {}", found.calls.calls_text(),
                  duration_in_words(median(kernels_ns)), found.calls.time_text(),
                  is_starved
                      ? fmt::format("For {}% of them the device was already waiting.",
                                    100 * starved / std::ssize(kernels_ns))
                      : "They were queued in time, but the device pauses between two kernels."),
      "Capture those launches in a CUDA graph (in PyTorch, torch.compile with "
      "mode=\"reduce-overhead\"), fuse the kernels, or give each more work.");
}

outcome launch_contention(const traced_program& program) {
  std::vector<double> all_ns;
  call_tally contended;
  std::set<std::pair<std::int32_t, std::int64_t>> threads;
  const trace_event* latest = nullptr;
  program.for_each(step_kind::call, [&](step_index /*index*/, const schedule_step& step) {
    if (!is_plain_launch(program, step)) return;
    const trace_event& call = *step.event;
    all_ns.push_back(step.duration_ns);
    const bool is_first = latest == nullptr || latest->process != call.process;
    if (!is_first && latest->thread != call.thread && call.start_ns < latest->end_ns) {
      contended.add(call, static_cast<double>(call.duration_ns()));
      threads.insert({{call.process, call.thread}, {call.process, latest->thread}});
    }
    if (is_first || call.end_ns > latest->end_ns) latest = &call;
  });
  if (contended.count() < 100 || 4 * contended.count() < std::ssize(all_ns)) return std::nullopt;
  const auto alone_ns = static_cast<float>(quantile(all_ns, 0.01));
  if (mean(all_ns) < 1.5 * alone_ns) return std::nullopt;
  const double uncontended_gain_ns = program.gain_ns([&](step_index i, float& duration_ns, auto) {
    const schedule_step& step = program.plan.steps[i];
    if (step.kind == step_kind::call && is_plain_launch(program, step))
      duration_ns = std::min(duration_ns, alone_ns);
  });
  if (!program.matters(uncontended_gain_ns)) return std::nullopt;
  const double in_turn_ns = time_of_one_thread_ns(program, threads);
  const double gain_ns = std::min(
      uncontended_gain_ns, static_cast<double>(program.main_part.span.length_ns()) - in_turn_ns);
  const bool pays = program.matters(gain_ns);
  return contended.finding(
      program_rule::launch_contention, pays ? gain_ns : 0,
      fmt::format(
          "{} threads launched at once, and waited for the driver's lock: a launch took {} on "
          "average, and {} at best.",
          threads.size(), duration_in_words(mean(all_ns)), duration_in_words(alone_ns)),
      pays ? "Let one thread launch, or make fewer launches."
           : fmt::format("Keep the threads, since one would need {} for their calls alone. Only "
                         "fewer launches help.",
                         duration_in_words(in_turn_ns)));
}

outcome full_queue(const traced_program& program) {
  call_tally calls;
  double held_ns = 0;
  program.for_each(step_kind::call, [&](step_index /*index*/, const schedule_step& step) {
    if (!step.is_held_by_queue) return;
    calls.add(*step.event, static_cast<double>(step.event->duration_ns()));
    held_ns += static_cast<double>(step.event->duration_ns());
  });
  if (!program.matters(held_ns)) return std::nullopt;
  return calls.finding(
      program_rule::full_queue, 0,
      fmt::format("{} waited for room in the driver's queue, and took {}. The host is ahead of the "
                  "device, so a clock on the host shows the work's time in those calls.",
                  calls.calls_text(), calls.time_text()),
      "Waiting more often only moves the time. Make the kernels faster, or fuse them.");
}

outcome compiles_at_start(const traced_program& program) {
  const schedule& plan = program.plan;
  std::map<std::pair<std::int32_t, std::int64_t>, std::vector<time_span>> spans;
  for (const trace_event& each : program.recorded->events) {
    if (each.kind == event_kind::compilation)
      spans[{each.process, each.thread}].push_back({each.start_ns, each.end_ns});
  }
  std::map<std::pair<std::int32_t, std::int64_t>, interval_set> compiling;
  for (auto& [thread, all] : spans) compiling.emplace(thread, interval_set(std::move(all)));
  std::map<step_index, float> costs_ns;
  std::set<std::int32_t> with_context;
  call_tally calls;
  program.for_each(step_kind::call, [&](step_index index, const schedule_step& step) {
    const trace_event& call = *step.event;
    const bool may_make_context =
        makes_context(step.role) && with_context.insert(call.process).second;
    float cost_ns = 0;
    const auto seen = compiling.find({call.process, call.thread});
    // The driver leaves no record of what it compiles while it loads a library.
    if (step.role == call_role::load_code ||
        (seen == compiling.end() && step.is_first_launch && !may_make_context)) {
      cost_ns = step.duration_ns;
    } else if (seen != compiling.end()) {
      cost_ns = static_cast<float>(seen->second.covered_ns({call.start_ns, call.end_ns}));
    }
    if (cost_ns < longest_plain_call_ns) return;
    costs_ns[index] = cost_ns;
    calls.add(call, cost_ns);
  });
  if (costs_ns.empty()) return std::nullopt;
  const double gain_ns = program.gain_ns([&](step_index i, float& duration_ns, auto /*links*/) {
    if (plan.steps[i].kind != step_kind::call || duration_ns < longest_plain_call_ns) return;
    if (const auto found = costs_ns.find(i); found != costs_ns.end())
      duration_ns = std::max(0.0F, duration_ns - found->second);
  });
  // Loading code that is already compiled takes a few milliseconds.
  constexpr double least_ns = 50e6;
  if (gain_ns < least_ns || !program.matters(gain_ns)) return std::nullopt;
  return calls.finding(
      program_rule::compiles_at_start, gain_ns,
      fmt::format(
          fmt::runtime(compiling.empty()
                           ? "{} loaded code or launched a kernel for the first time, and took "
                             "{}. That suggests that the driver compiled or loaded it then, "
                             "though the trace has no record of it."
                           : "In {}, the driver compiled or loaded code for {}."),
          calls.calls_text(), calls.time_text()),
      "Build for this GPU (nvcc -arch=native), so that no PTX is compiled. Otherwise keep the "
      "driver's cache between runs (CUDA_CACHE_PATH), and make it large enough "
      "(CUDA_CACHE_MAXSIZE). A library's code that is only loaded, as PyTorch's is, costs this "
      "once in each process, so let one process do more work.");
}

}  // namespace gpusweep::program_rules
