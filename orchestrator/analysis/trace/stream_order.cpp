#include "analysis/trace/stream_order.hpp"

namespace gpusweep {

void stream_order::enqueue(const trace_event& event, step_index step,
                           std::vector<predecessor>& into) {
  stream_state& stream = streams_[event.stream];
  if (stream.last != no_step) into.push_back({stream.last, link_kind::stream_order});
  stream.last = step;
  unawaited_.insert(event.stream);
  if (event.stream_is == stream_kind::legacy) {
    for (const std::int64_t other : blocking_since_legacy_) {
      if (other != event.stream) into.push_back({last_in(other), link_kind::default_stream});
    }
    blocking_since_legacy_.clear();
    last_legacy_ = step;
  } else if (event.stream_is == stream_kind::blocking) {
    if (stream.legacy_seen != last_legacy_)
      into.push_back({last_legacy_, link_kind::default_stream});
    stream.legacy_seen = last_legacy_;
    blocking_since_legacy_.insert(event.stream);
  }
}

step_index stream_order::awaited_by(const trace_event& call) const {
  const auto found = call.awaited != 0 ? events_.find(call.awaited) : events_.end();
  return found != events_.end() ? found->second : no_step;
}

step_index stream_order::last_in(std::int64_t stream) const {
  const auto found = streams_.find(stream);
  return found != streams_.end() ? found->second.last : no_step;
}

std::vector<step_index> stream_order::take_ended(const std::function<bool(step_index)>& has_ended) {
  // A program with more streams in flight than a device has queues gains nothing from them, and
  // each wait would have to look at all.
  constexpr std::size_t most_in_flight = 256;
  std::vector<step_index> ended;
  std::erase_if(unawaited_, [&](std::int64_t stream) {
    if (!has_ended(last_in(stream))) return unawaited_.size() > most_in_flight;
    ended.push_back(last_in(stream));
    return true;
  });
  return ended;
}

}  // namespace gpusweep
