#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "model/trace.hpp"

namespace gpusweep::traces {

// Finds the calls of a trace by their request. The events must stay where they are.
class call_index {
 public:
  struct entry {
    std::int64_t request;
    trace_event* call;
  };

  explicit call_index(std::vector<trace_event>& events) {
    entries_.reserve(events.size());
    for (trace_event& each : events) {
      if (each.is_on_host() && each.request != 0) entries_.push_back({each.request, &each});
    }
    std::ranges::sort(entries_, {}, &entry::request);
  }

  // In all processes. A call of the runtime shares its request with the driver's calls inside it.
  [[nodiscard]] std::span<const entry> of(std::int64_t request) const {
    const auto found = std::ranges::equal_range(entries_, request, {}, &entry::request);
    return {found.begin(), found.end()};
  }

  // Gives whether there was one.
  template <class Visit>
  bool each(std::int32_t process, std::int64_t request, const Visit& visit) const {
    bool is_found = false;
    for (const entry& candidate : of(request)) {
      if (candidate.call->process != process) continue;
      visit(*candidate.call);
      is_found = true;
    }
    return is_found;
  }

 private:
  std::vector<entry> entries_;
};

}  // namespace gpusweep::traces
