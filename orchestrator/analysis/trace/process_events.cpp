#include "analysis/trace/process_events.hpp"

#include <numeric>
#include <set>
#include <unordered_map>

namespace gpusweep {
namespace {

using spans_by_thread = std::map<std::int64_t, std::vector<time_span>>;

std::map<std::int64_t, interval_set> unions_of(spans_by_thread& all) {
  std::map<std::int64_t, interval_set> made;
  for (auto& [thread, spans] : all) made.emplace(thread, interval_set(std::move(spans)));
  return made;
}

// Files mostly have their events in order already.
template <class Key>
void put_in_order(process_events::list& events, Key key_of) {
  if (!std::ranges::is_sorted(events, {}, key_of)) std::ranges::sort(events, {}, key_of);
}

// When each work was asked for, in the order of `work_by_request`. It drops the calls of threads
// that ask for none.
std::vector<std::optional<std::int64_t>> match_calls(process_events& process) {
  std::set<std::int64_t> issuing;
  std::vector<std::optional<std::int64_t>> asked_ns(process.work_by_request.size());
  for (const trace_event* call : process.issues) {
    const auto work = process.work_of(*call);
    if (work.empty()) continue;
    issuing.insert(call->thread);
    std::fill_n(asked_ns.begin() + (work.data() - process.work_by_request.data()), work.size(),
                call->start_ns);
  }
  std::erase_if(process.issues,
                [&](const trace_event* call) { return !issuing.contains(call->thread); });
  return asked_ns;
}

// Work without a call was asked for before it started, and before all that follows it in its
// stream. At the head of a stream, it was queued before the recording began.
std::unordered_map<const trace_event*, std::int64_t> work_without_calls(process_events& process) {
  const auto asked_ns = match_calls(process);
  std::unordered_map<const trace_event*, std::int64_t> made;
  if (std::ranges::count(asked_ns, std::optional<std::int64_t>()) == 0) return made;
  std::vector<std::size_t> latest_first(asked_ns.size());
  std::iota(latest_first.begin(), latest_first.end(), 0);
  std::ranges::sort(latest_first, {},
                    [&](std::size_t i) { return -process.work_by_request[i]->start_ns; });
  std::unordered_map<std::int64_t, std::int64_t> next_asked_ns;
  std::unordered_map<std::int64_t, std::int64_t> first_called_ns;
  for (const std::size_t i : latest_first) {
    const trace_event* work = process.work_by_request[i];
    const std::int64_t own_ns = asked_ns[i] ? *asked_ns[i] - 1 : work->start_ns;
    std::int64_t& next_ns = next_asked_ns.try_emplace(work->stream, own_ns).first->second;
    next_ns = std::min(next_ns, own_ns);
    if (asked_ns[i]) {
      first_called_ns[work->stream] = work->start_ns;
    } else {
      made[work] = next_ns;
    }
  }
  for (const trace_event* work : process.work_by_request) {
    const auto called = first_called_ns.find(work->stream);
    if (called != first_called_ns.end() && work->start_ns < called->second) made[work] = -1;
  }
  return made;
}

void arrange(process_events& process) {
  process.work_by_end = process.work_by_request;
  put_in_order(process.work_by_end, [](const trace_event* each) {
    return std::tuple(each->end_ns, each->start_ns, each->request);
  });
  put_in_order(process.work_by_request,
               [](const trace_event* each) { return std::pair(each->request, each->start_ns); });
  const auto asked_ns = work_without_calls(process);
  std::ranges::copy_if(process.work_by_request, std::back_inserter(process.issues),
                       [&](const trace_event* each) { return asked_ns.contains(each); });
  // A coarse clock gives calls the same start, but their requests count up.
  put_in_order(process.issues, [&](const trace_event* each) {
    return std::tuple(each->is_on_host() ? each->start_ns : asked_ns.at(each), each->start_ns,
                      each->request, -each->end_ns, each);
  });
}

}  // namespace

std::span<const trace_event* const> process_events::work_of(const trace_event& call) const {
  if (call.request == 0) return {};
  const auto first =
      std::ranges::lower_bound(work_by_request, call.request, {}, &trace_event::request);
  return {first, std::find_if(first, work_by_request.end(), [&](const trace_event* each) {
            return each->request != call.request;
          })};
}

std::size_t process_events::ended_by(std::int64_t time_ns) const {
  return static_cast<std::size_t>(
      std::ranges::upper_bound(work_by_end, time_ns, {}, &trace_event::end_ns) -
      work_by_end.begin());
}

std::map<std::int32_t, process_events> events_by_process(const trace& recorded) {
  std::map<std::int32_t, process_events> all;
  std::map<std::int32_t, spans_by_thread> overheads;
  std::map<std::int32_t, spans_by_thread> full_queues;
  for (const trace_event& each : recorded.events) {
    if (each.is_on_host()) {
      all[each.process].issues.push_back(&each);
    } else if (each.is_work()) {
      all[each.process].work_by_request.push_back(&each);
    } else if (each.kind == event_kind::overhead || each.kind == event_kind::full_queue) {
      (each.kind == event_kind::overhead ? overheads : full_queues)[each.process][each.thread]
          .push_back({each.start_ns, each.end_ns});
    }
  }
  for (auto& [id, process] : all) {
    process.overheads = unions_of(overheads[id]);
    process.full_queues = unions_of(full_queues[id]);
    arrange(process);
  }
  return all;
}

}  // namespace gpusweep
