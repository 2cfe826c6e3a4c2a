#pragma once

#include <set>
#include <unordered_map>

#include "analysis/trace/schedule.hpp"

namespace gpusweep {

// Follows one process's streams by CUDA's rules, and tells which steps a new one must wait for.
class stream_order {
 public:
  struct predecessor {
    step_index step;
    link_kind kind;
  };

  // Makes the step the last of the event's stream, and adds what it follows to `into`.
  void enqueue(const trace_event& event, step_index step, std::vector<predecessor>& into);

  void record_event(const trace_event& call, step_index marker) { events_[call.request] = marker; }
  [[nodiscard]] step_index awaited_by(const trace_event& call) const;
  [[nodiscard]] step_index last_in(std::int64_t stream) const;

  // The last step of each stream that `has_ended`, and that no earlier call of this has given.
  std::vector<step_index> take_ended(const std::function<bool(step_index)>& has_ended);

 private:
  struct stream_state {
    step_index last = no_step;
    step_index legacy_seen = no_step;
  };

  std::unordered_map<std::int64_t, stream_state> streams_;
  std::unordered_map<std::int64_t, step_index> events_;
  std::set<std::int64_t> unawaited_;
  std::set<std::int64_t> blocking_since_legacy_;
  step_index last_legacy_ = no_step;
};

}  // namespace gpusweep
