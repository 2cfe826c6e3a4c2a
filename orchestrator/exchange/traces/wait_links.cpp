#include "exchange/traces/wait_links.hpp"

#include <utility>

#include "exchange/traces/cupti_terms.hpp"

namespace gpusweep::traces {

void wait_links::add_record(const event_use& record) {
  const std::int32_t process = record.stream.process;
  if (calls_->each(process, record.request,
                   [&](trace_event& call) { streams_->put_call_on(record.stream, call); }))
    records_.push_back({process, record.event, record.use, record.request});
}

// Requests are numbered in the order of the calls, and a wait is for the last record before it.
std::int64_t wait_links::awaited_by(const recording& wait) const {
  const auto after = std::ranges::lower_bound(records_, wait);
  if (after == records_.begin()) return 0;
  const recording& last = *std::prev(after);
  const bool is_same =
      last.process == wait.process && last.event == wait.event && last.use == wait.use;
  return is_same ? last.request : 0;
}

void wait_links::add_wait(const event_use& wait, protocol::wait_kind kind) {
  using enum protocol::wait_kind;
  if (!std::exchange(is_sorted_, true)) std::ranges::sort(records_);
  const std::int32_t process = wait.stream.process;
  calls_->each(process, wait.request, [&](trace_event& call) {
    if (kind != for_event) streams_->put_call_on(wait.stream, call);
    if (kind != for_work && may_wait(call))
      call.awaited = awaited_by({process, wait.event, wait.use, wait.request});
  });
}

}  // namespace gpusweep::traces
