#pragma once

#include <map>
#include <span>

#include "analysis/trace/interval_set.hpp"
#include "model/trace.hpp"

namespace gpusweep {

// The events of one process, in the orders in which a schedule needs them.
struct process_events {
  using list = std::vector<const trace_event*>;

  // Of the threads that ask for work, by their start. Others only watch, and hold nothing back.
  // Work that no call asks for is here too, at the latest time that such a call could have had.
  list issues;

  list work_by_request;
  list work_by_end;
  std::map<std::int64_t, interval_set> overheads;    // by thread
  std::map<std::int64_t, interval_set> full_queues;  // likewise

  [[nodiscard]] std::span<const trace_event* const> work_of(const trace_event& call) const;

  // How much work has ended by then.
  [[nodiscard]] std::size_t ended_by(std::int64_t time_ns) const;
};

std::map<std::int32_t, process_events> events_by_process(const trace& recorded);

}  // namespace gpusweep
