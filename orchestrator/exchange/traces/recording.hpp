#pragma once

#include "exchange/traces/earliest.hpp"
#include "exchange/traces/trace_file.hpp"

namespace gpusweep::traces {

// Gathers a file's events, with the file's own times, and makes the trace_file of them.
class recording {
 public:
  explicit recording(std::size_t most_events) : events_(most_events) {}

  // Counts an event that is past the limit, which saves making it.
  bool leaves_out(std::int64_t start_ns) { return events_.leaves_out(start_ns); }
  void add(const trace_event& event);

  // The file lacks so many events, and none that ended before this. Call it before add().
  void leave_out_from(std::int64_t time_ns, std::int64_t count) {
    events_.leave_out_from(time_ns, count);
  }

  // The recording lasted at least from here to there.
  void cover(std::int64_t start_ns, std::int64_t end_ns);

  // After the last add().
  std::vector<trace_event> take_events() { return events_.take(); }

  // Moves the events of `file` to the recording's own time, gives prefetches their calls, and fills
  // in its end, its start and what it lacks. `epoch_ns` is the time since 1970 at which the file's
  // clock read 0.
  void finish(trace_file& file, std::int64_t epoch_ns) const;

 private:
  earliest<trace_event> events_;
  std::int64_t start_ns_ = std::numeric_limits<std::int64_t>::max();
  std::int64_t end_ns_ = std::numeric_limits<std::int64_t>::min();
  std::size_t untimed_ = 0;
};

// A file's facts are those of the device that is busy for longest.
struct used_device {
  std::int32_t process = 0;
  std::int32_t device = 0;
};
used_device busiest_device(const std::vector<trace_event>& events);

// Leaves out what is empty or 0.
fact_map device_facts_of(const std::string& name, std::int64_t sms, std::int64_t threads_per_sm);

}  // namespace gpusweep::traces
