#pragma once

#include <cmath>
#include <map>

#include "explain/trace/diagnose.hpp"

namespace gpusweep::test {

// Writes the trace that a program would leave on a simple device, which runs all its streams side
// by side. Times are in microseconds. A call that asks for work takes 7, of which 2 are the
// tracer's; work starts 2 after its call, and 1 after the work before it.
class simulated_program {
 public:
  static constexpr std::int64_t legacy = 7;  // streams from 100 on are non-blocking

  std::int32_t process = 1;
  std::int64_t thread = 1;
  std::string place;

  // Gives the call's request.
  std::int64_t call(const std::string& function, double time_us, std::int64_t stream = 0);
  void compute(double time_us) { now() += in_ns(time_us); }
  void launch(const std::string& kernel, double time_us, std::int64_t stream = legacy,
              std::int64_t blocks = 1, double call_us = 7);
  void copy(event_kind way, std::int64_t bytes, double time_us, host_memory memory,
            std::int64_t stream = legacy);
  std::int64_t record_event(std::int64_t stream);
  void order_by_event(std::int64_t stream, std::int64_t event);
  void wait(const std::string& function = "cudaDeviceSynchronize", std::int64_t stream = 0,
            double then_us = 2);

  // Something that began that long ago on this thread, and ends now.
  trace_event& mark(event_kind kind, const std::string& name, double time_us);

  // Goes on with another thread, from the time that this one has reached.
  void hand_over(std::int64_t to);

  [[nodiscard]] double now_us() { return static_cast<double>(now()) / 1e3; }
  [[nodiscard]] diagnosis diagnosed() const {
    return diagnose(recorded, 0, {{"sm_count", "100"}}).found;
  }

  trace recorded;

 private:
  static std::int64_t in_ns(double time_us) { return std::llround(time_us * 1e3); }
  std::int64_t& now() { return clocks_[{process, thread}]; }
  trace_event& add(event_kind kind, const std::string& name, std::int64_t start_ns,
                   std::int64_t end_ns, std::int64_t stream);
  std::int64_t free_from(std::int64_t stream);
  trace_event& enqueue(event_kind kind, const std::string& name, double time_us,
                       std::int64_t stream);

  std::map<std::pair<std::int32_t, std::int64_t>, std::int64_t> clocks_;
  std::map<std::int32_t, std::map<std::int64_t, std::int64_t>> stream_ends_;
  std::map<std::int64_t, std::int64_t> event_times_;
  std::int64_t request_ = 0;
};

}  // namespace gpusweep::test
