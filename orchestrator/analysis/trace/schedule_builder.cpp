#include "analysis/trace/schedule_builder.hpp"

#include <unordered_set>

#include "analysis/statistics.hpp"
#include "analysis/trace/process_events.hpp"
#include "analysis/trace/stream_order.hpp"

namespace gpusweep {
namespace {

// A link that held its step back has the lag that was seen. Any other has at most these, which are
// what an H100 shows between a call and its kernel, and between two kernels of a stream.
constexpr std::int64_t issue_lag_ns = 2'000;
constexpr std::int64_t stream_lag_ns = 1'000;

// CUPTI makes a launch about half as long again, on a quick host as on a slow one, and any other
// call that asks for work longer by as much. Launches that are slow for a cause of their own don't
// count.
double tracing_cost_of(const std::vector<double>& launches_ns) {
  constexpr double share_of_launch = 0.37;
  constexpr double without_launches_ns = 1'500;
  constexpr double most_ns = 10'000;
  if (launches_ns.empty()) return without_launches_ns;
  return std::min(
      most_ns, share_of_launch * std::min(median(launches_ns), 1.8 * quantile(launches_ns, 0.01)));
}
constexpr double most_tracing_share = 0.4;

constexpr std::int64_t copy_issue_ns = 5'000;      // before a blocking copy begins to wait
constexpr std::int64_t clock_slack_ns = 2'000;     // between the host's clock and the device's
constexpr std::int64_t longest_lag_ns = 20'000;    // of work that waits for nothing else
constexpr std::int64_t handover_gap_ns = 100'000;  // a thread that is away longer may be waiting
constexpr std::size_t deep_queue = 200;

struct thread_state {
  step_index last = no_step;
  std::vector<std::int64_t> starts_ns;  // of its calls
  std::int64_t own_gap_ns = 0;  // its latest long one in which it waited for no other thread
  const interval_set* overheads = nullptr;
  const interval_set* full_queues = nullptr;
};

std::int64_t covered_by(const interval_set* spans, time_span within) {
  return spans != nullptr ? spans->covered_ns(within) : 0;
}

struct build_state {
  schedule made;
  const trace_event* first_event = nullptr;
  std::vector<step_index> step_of_event;
  std::vector<std::int64_t> seen_ends_ns;  // of each step
  std::unordered_map<const std::string*, call_role> roles;
  double device_threads = 0;

  step_index& step_of(const trace_event& event) {
    return step_of_event[static_cast<std::size_t>(&event - first_event)];
  }

  call_role role_of(const trace_event& call) {
    const auto [known, is_new] = roles.try_emplace(&call.name.text());
    if (is_new) known->second = role_of_call(call.name.text());
    return known->second;
  }
};

class process_builder {
 public:
  // `before` is the last step of a process that had ended when this one began, if there is one.
  process_builder(build_state& state, const process_events& events, step_index before)
      : state_(&state), events_(&events), process_before_(before) {
    std::vector<double> launches_ns;
    for (const trace_event* each : events.issues) {
      if (!each->is_on_host()) continue;
      threads_[each->thread].starts_ns.push_back(each->start_ns);
      if (state.role_of(*each) == call_role::launch)
        launches_ns.push_back(static_cast<double>(each->duration_ns()));
    }
    if (!launches_ns.empty()) quick_launch_ns_ = std::llround(quantile(launches_ns, 0.1));
    tracing_cost_ns_ = tracing_cost_of(launches_ns);
    for (const auto& [thread, spans] : events.overheads) threads_[thread].overheads = &spans;
    for (const auto& [thread, spans] : events.full_queues) threads_[thread].full_queues = &spans;
  }

  void build() {
    for (const trace_event* each : events_->issues) {
      if (!each->is_on_host()) {
        add_work(*each, no_step);
        continue;
      }
      thread_state& thread = threads_[each->thread];
      if (thread.last != no_step && is_within_call(*each, steps()[thread.last].call)) {
        add_work_of(*each, steps()[thread.last].call);
      } else {
        add_call(*each, thread);
      }
    }
    settle_loads();
  }

 private:
  std::vector<schedule_step>& steps() { return state_->made.steps; }
  [[nodiscard]] std::int64_t end_of(step_index step) const {
    return step == no_step ? 0 : state_->seen_ends_ns[step];
  }
  step_index next_index() { return static_cast<step_index>(steps().size()); }

  // As the driver's calls are within the runtime's.
  bool is_within_call(const trace_event& inner, step_index outer) {
    const trace_event& around = *steps()[outer].event;
    return inner.start_ns < around.end_ns && inner.end_ns <= around.end_ns;
  }

  step_index begin_step(const trace_event& event, step_kind kind, step_index call,
                        std::int64_t end_ns) {
    const step_index index = next_index();
    schedule_step made{&event, call == no_step ? index : call,
                       static_cast<std::uint32_t>(state_->made.links.size())};
    made.kind = kind;
    if (call != no_step) made.role = steps()[call].role;
    steps().push_back(made);
    state_->seen_ends_ns.push_back(end_ns);
    return index;
  }

  void link(step_index from, std::int64_t lag_ns, link_kind kind) {
    state_->made.links.push_back({from, static_cast<float>(lag_ns), kind});
  }

  // A thread that resumes soon after another has fallen silent is taken to have waited for it, as
  // PyTorch's main thread does for its backward pass.
  bool resumes_after_other(const trace_event& call, const thread_state& thread) {
    if (last_call_ == no_step || last_call_ == thread.last) return false;
    const std::int64_t lag_ns = call.start_ns - end_of(last_call_);
    if (thread.last == no_step) return true;
    const std::int64_t gap_ns = call.start_ns - end_of(thread.last);
    if (lag_ns < 0 || gap_ns < std::max(handover_gap_ns, 2 * lag_ns)) return false;
    const trace_event& other = state_->made.call_of(steps()[last_call_]);
    const std::vector<std::int64_t>& starts = threads_[other.thread].starts_ns;
    const auto next = std::ranges::upper_bound(starts, other.end_ns);
    // A thread that keeps to its pace while another one ends hasn't waited for that.
    if (next == starts.end()) return 10 * std::abs(gap_ns - thread.own_gap_ns) > gap_ns;
    return *next - call.start_ns >= std::max(handover_gap_ns, 2 * lag_ns);
  }

  void link_host_work(const trace_event& call, thread_state& thread) {
    step_index before = resumes_after_other(call, thread) ? last_call_ : thread.last;
    if (before == no_step) before = process_before_;
    const time_span gap{end_of(before), call.start_ns};
    const std::int64_t lag_ns = gap.length_ns() - covered_by(thread.overheads, gap);
    link(before, lag_ns, link_kind::host_work);
    if (before == thread.last && lag_ns >= handover_gap_ns) thread.own_gap_ns = gap.length_ns();
    if (before != thread.last && thread.last != no_step) link(thread.last, 0, link_kind::host_work);
  }

  std::vector<step_index> awaited_by(const trace_event& call, call_role role) {
    const auto has_ended = [&](step_index step) {
      return end_of(step) <= call.end_ns + clock_slack_ns;
    };
    step_index named = role == call_role::event_wait ? streams_.awaited_by(call) : no_step;
    const bool names_stream =
        role == call_role::stream_wait && call.stream != 0 && call.stream_is != stream_kind::legacy;
    if (names_stream) named = streams_.last_in(call.stream);
    if (named != no_step && has_ended(named)) return {named};
    if (names_stream || (!is_wait(role) && role != call_role::free)) return {};
    return streams_.take_ended(has_ended);
  }

  // The work whose end has made room. Without the driver's word, a slow launch behind a long queue
  // is taken to be blocked.
  step_index holder_of(const trace_event& call, const thread_state& thread) {
    const bool is_marked = covered_by(thread.full_queues, {call.start_ns, call.end_ns}) > 0;
    if (!is_marked && call.duration_ns() < std::max(4 * quick_launch_ns_, longest_lag_ns))
      return no_step;
    const std::size_t ended = events_->ended_by(call.end_ns);
    if (ended == 0 || (!is_marked && issued_ < ended + deep_queue)) return no_step;
    const trace_event& holder = *events_->work_by_end[ended - 1];
    return is_marked || holder.end_ns > call.start_ns ? state_->step_of(holder) : no_step;
  }

  // Gives when the call stopped waiting.
  std::int64_t link_awaited(const trace_event& call, schedule_step& step,
                            const thread_state& thread, bool issues) {
    std::int64_t resumed_ns = call.start_ns;
    for (const step_index each : awaited_by(call, step.role)) {
      link(each, std::min<std::int64_t>(0, call.end_ns - end_of(each)), link_kind::awaited);
      resumed_ns = std::clamp(end_of(each), resumed_ns, call.end_ns);
      step.drains = latest_end_ns_ <= resumed_ns;
    }
    if (const step_index holder = issues ? holder_of(call, thread) : no_step; holder != no_step) {
      resumed_ns = std::max(resumed_ns, call.end_ns - quick_launch_ns_);
      link(holder, resumed_ns - end_of(holder), link_kind::awaited);
      step.is_held_by_queue = true;
    }
    return resumed_ns;
  }

  void add_call(const trace_event& call, thread_state& thread) {
    const auto work = events_->work_of(call);
    const call_role role = state_->role_of(call);
    const bool awaits_copy = work.size() == 1 && work[0]->is_copy() &&
                             work[0]->start_ns < call.end_ns &&
                             (role == call_role::copy || work[0]->memory == host_memory::pageable);
    const std::int64_t end_ns =
        awaits_copy ? std::min(call.end_ns, call.start_ns + copy_issue_ns) : call.end_ns;
    const step_index index = begin_step(call, step_kind::call, no_step, end_ns);
    steps()[index].role = role;
    link_host_work(call, thread);
    const time_span own{
        awaits_copy ? call.start_ns : link_awaited(call, steps()[index], thread, !work.empty()),
        end_ns};
    const auto own_ns = static_cast<double>(own.length_ns() - covered_by(thread.overheads, own));
    const double cost_ns =
        work.empty() ? 0 : std::min(tracing_cost_ns_, most_tracing_share * own_ns);
    steps()[index].duration_ns = static_cast<float>(own_ns - cost_ns);
    thread.last = index;
    add_work_of(call, index);
    if (awaits_copy && next_index() > index + 1) thread.last = add_copy_return(call, index);
    if (call.stream != 0 && (role == call_role::record_event || role == call_role::order_by_event))
      add_marker(call, index);
    last_call_ = thread.last;
  }

  step_index add_copy_return(const trace_event& call, step_index index) {
    const step_index copy = index + 1;
    const step_index made =
        begin_step(*steps()[copy].event, step_kind::copy_return, index, call.end_ns);
    link(index, 0, link_kind::host_work);
    link(copy, std::min<std::int64_t>(0, call.end_ns - end_of(copy)), link_kind::awaited);
    const std::int64_t resumed_ns = std::max(end_of(index), end_of(copy));
    steps()[made].duration_ns =
        static_cast<float>(std::max<std::int64_t>(0, call.end_ns - resumed_ns));
    steps()[made].drains = latest_end_ns_ <= std::min(resumed_ns, call.end_ns);
    return made;
  }

  void add_marker(const trace_event& call, step_index index) {
    const step_index made = begin_step(call, step_kind::marker, index, call.end_ns);
    before_.assign({{index, link_kind::issue}});
    streams_.enqueue(call, made, before_);
    if (steps()[made].role == call_role::record_event) {
      streams_.record_event(call, made);
    } else if (const step_index event = streams_.awaited_by(call); event != no_step) {
      before_.push_back({event, link_kind::other_stream});
    }
    for (const auto& [step, kind] : before_) {
      link(step, 0, kind);
      state_->seen_ends_ns[made] = std::max(end_of(made), end_of(step));
    }
  }

  void add_work_of(const trace_event& call, step_index index) {
    for (const trace_event* each : events_->work_of(call)) {
      if (state_->step_of(*each) == no_step) add_work(*each, index);
    }
  }

  // Work that starts late, just as other work of its device ends, has waited for that.
  step_index work_just_before(const trace_event& work) {
    constexpr std::size_t most_tried = 8;
    const std::size_t ended = events_->ended_by(work.start_ns);
    for (std::size_t i = ended; i > ended - std::min(ended, most_tried); --i) {
      const trace_event& other = *events_->work_by_end[i - 1];
      if (work.start_ns - other.end_ns > longest_lag_ns) break;
      if (other.device == work.device && state_->step_of(other) != no_step)
        return state_->step_of(other);
    }
    return no_step;
  }

  void add_work(const trace_event& work, step_index call) {
    const step_index made = begin_step(work, step_kind::work, call, work.end_ns);
    steps()[made].duration_ns = static_cast<float>(work.duration_ns());
    before_.assign({{call, link_kind::issue}});
    streams_.enqueue(work, made, before_);
    const auto slack_of = [&](const stream_order::predecessor& each) {
      return work.start_ns - end_of(each.step);
    };
    std::erase_if(before_, [&](const auto& each) {
      return each.kind == link_kind::default_stream && slack_of(each) < -clock_slack_ns;
    });
    std::int64_t least_ns = slack_of(*std::ranges::min_element(before_, {}, slack_of));
    if (const step_index other = least_ns > longest_lag_ns ? work_just_before(work) : no_step;
        other != no_step) {
      least_ns = slack_of(before_.emplace_back(other, link_kind::other_stream));
    }
    for (const auto& each : before_) {
      const std::int64_t usual_ns = each.kind == link_kind::issue ? issue_lag_ns : stream_lag_ns;
      const std::int64_t slack_ns = slack_of(each);
      link(each.step, slack_ns == least_ns ? slack_ns : std::min(slack_ns, usual_ns), each.kind);
    }
    if (work.kind == event_kind::kernel && launched_.insert(&work.name.text()).second)
      steps()[steps()[made].call].is_first_launch = true;
    state_->step_of(work) = made;
    latest_end_ns_ = std::max(latest_end_ns_, work.end_ns);
    ++issued_;
  }

  // Work that overlaps other work of its engine counts only for the time that it has alone.
  void settle_loads() {
    struct engine_state {
      std::uint16_t number;
      std::int64_t busy_from_ns;
    };
    std::map<std::pair<std::int32_t, event_kind>, engine_state> engines;
    for (std::size_t left = events_->work_by_end.size(); left > 0; --left) {
      const trace_event& work = *events_->work_by_end[left - 1];
      if (state_->step_of(work) == no_step) continue;
      const auto [known, is_new] = engines.try_emplace(
          {work.device, work.kind}, static_cast<std::uint16_t>(state_->made.engines), work.end_ns);
      state_->made.engines += is_new ? 1 : 0;
      auto& [number, busy_from_ns] = known->second;
      const std::int64_t alone_ns = std::min(work.end_ns, busy_from_ns) - work.start_ns;
      busy_from_ns = std::min(busy_from_ns, work.start_ns);
      const double threads = static_cast<double>(work.blocks) * std::max(32, work.threads);
      const double share =
          work.kind == event_kind::kernel ? std::min(1.0, threads / state_->device_threads) : 1;
      schedule_step& step = steps()[state_->step_of(work)];
      step.engine = number;
      if (alone_ns > 0)
        step.load = static_cast<float>(share * static_cast<double>(alone_ns) / step.duration_ns);
    }
  }

  build_state* state_;
  const process_events* events_;
  step_index process_before_;
  stream_order streams_;
  std::unordered_map<std::int64_t, thread_state> threads_;
  std::unordered_set<const std::string*> launched_;
  std::vector<stream_order::predecessor> before_;
  step_index last_call_ = no_step;  // of any thread
  std::int64_t quick_launch_ns_ = 0;
  double tracing_cost_ns_ = 0;
  std::int64_t latest_end_ns_ = 0;  // of the work so far
  std::size_t issued_ = 0;
};

// Whether a process that has begun earlier makes no call from then until later, and goes on
// afterwards.
bool is_silent_during(const process_events& process, time_span other) {
  const auto next = std::ranges::find_if(process.issues, [&](const trace_event* each) {
    return each->is_on_host() && each->end_ns > other.start_ns;
  });
  return next != process.issues.end() && (*next)->start_ns >= other.end_ns;
}

}  // namespace

schedule schedule_of(const trace& recorded, double device_threads) {
  build_state state;
  state.first_event = recorded.events.data();
  state.step_of_event.assign(recorded.events.size(), no_step);
  state.device_threads = device_threads;
  // What isn't used takes no memory, whereas growing would hold two copies.
  state.made.steps.reserve(2 * recorded.events.size());
  state.made.links.reserve(4 * recorded.events.size());
  state.seen_ends_ns.reserve(2 * recorded.events.size());
  const std::map<std::int32_t, process_events> processes = events_by_process(recorded);
  std::multimap<std::int64_t, const process_events*> by_start;
  for (const auto& [id, events] : processes) {
    if (!events.issues.empty()) by_start.emplace(events.issues.front()->start_ns, &events);
  }
  // A process that begins after another has ended is taken to have waited for it, as in a script.
  std::map<std::int64_t, step_index> last_steps;
  for (const auto& [start_ns, events] : by_start) {
    const auto later = last_steps.upper_bound(start_ns);
    const auto first = std::ssize(state.seen_ends_ns);
    process_builder(state, *events,
                    later == last_steps.begin() ? no_step : std::prev(later)->second)
        .build();
    // Of steps that end together, the later has waited for the earlier.
    const auto last =
        std::max_element(state.seen_ends_ns.rbegin(), state.seen_ends_ns.rend() - first);
    last_steps[*last] = static_cast<step_index>(state.seen_ends_ns.rend() - last - 1);
    const time_span life{start_ns, *last};
    if (std::any_of(by_start.begin(), by_start.lower_bound(start_ns),
                    [&](const auto& each) { return is_silent_during(*each.second, life); }))
      state.made.ends_of_children.push_back(last_steps[*last]);
  }
  return std::move(state.made);
}

}  // namespace gpusweep
