#include "unit/diagnose/simulated_program.hpp"

namespace gpusweep::test {
namespace {

stream_kind kind_of_stream(std::int64_t stream) {
  if (stream == 0) return stream_kind::unknown;
  if (stream == simulated_program::legacy) return stream_kind::legacy;
  return stream < 100 ? stream_kind::blocking : stream_kind::non_blocking;
}

}  // namespace

trace_event& simulated_program::add(event_kind kind, const std::string& name, std::int64_t start_ns,
                                    std::int64_t end_ns, std::int64_t stream) {
  trace_event& made = recorded.events.emplace_back(kind, name, start_ns, end_ns);
  made.process = process;
  made.request = request_;
  made.stream = stream;
  made.stream_is = kind_of_stream(stream);
  if (!made.is_work()) made.thread = thread;
  if (made.is_on_host()) made.place = place;
  return made;
}

std::int64_t simulated_program::call(const std::string& function, double time_us,
                                     std::int64_t stream) {
  ++request_;
  add(protocol::kind_of_call(function), function, now(), now() + in_ns(time_us), stream);
  compute(time_us);
  return request_;
}

std::int64_t simulated_program::free_from(std::int64_t stream) {
  std::int64_t end_ns = 0;
  for (const auto& [other, its_end_ns] : stream_ends_[process]) {
    const bool is_ordered = (stream == legacy && other < 100) || (other == legacy && stream < 100);
    if (stream == 0 || other == stream || is_ordered) end_ns = std::max(end_ns, its_end_ns);
  }
  return end_ns;
}

trace_event& simulated_program::enqueue(event_kind kind, const std::string& name, double time_us,
                                        std::int64_t stream) {
  const std::int64_t start_ns = std::max(now() + 2'000, free_from(stream) + 1'000);
  stream_ends_[process][stream] = start_ns + in_ns(time_us);
  return add(kind, name, start_ns, start_ns + in_ns(time_us), stream);
}

void simulated_program::launch(const std::string& kernel, double time_us, std::int64_t stream,
                               std::int64_t blocks, double call_us) {
  call("cudaLaunchKernel", call_us);
  trace_event& made = enqueue(event_kind::kernel, kernel, time_us, stream);
  made.blocks = blocks;
  made.threads = 256;
}

void simulated_program::copy(event_kind way, std::int64_t bytes, double time_us, host_memory memory,
                             std::int64_t stream) {
  const std::size_t asking = recorded.events.size();
  call(stream == legacy ? "cudaMemcpy" : "cudaMemcpyAsync", 7);
  trace_event& made = enqueue(way, "", time_us, stream);
  made.bytes = bytes;
  made.memory = memory;
  if (stream == legacy || memory == host_memory::pageable)
    now() = recorded.events[asking].end_ns = made.end_ns + 2'000;
}

std::int64_t simulated_program::record_event(std::int64_t stream) {
  const std::int64_t event = call("cudaEventRecord", 1, stream);
  event_times_[event] = std::max(now(), free_from(stream));
  stream_ends_[process][stream] = event_times_[event];
  return event;
}

void simulated_program::order_by_event(std::int64_t stream, std::int64_t event) {
  call("cudaStreamWaitEvent", 1, stream);
  recorded.events.back().awaited = event;
  stream_ends_[process][stream] = std::max({now(), free_from(stream), event_times_.at(event)});
}

void simulated_program::wait(const std::string& function, std::int64_t stream, double then_us) {
  const std::int64_t waiting_ns = std::max<std::int64_t>(0, free_from(stream) - now());
  call(function, static_cast<double>(waiting_ns) / 1e3 + then_us, stream);
}

trace_event& simulated_program::mark(event_kind kind, const std::string& name, double time_us) {
  return add(kind, name, now() - in_ns(time_us), now(), 0);
}

void simulated_program::hand_over(std::int64_t to) {
  const std::int64_t time_ns = now();
  thread = to;
  now() = std::max(now(), time_ns + 10'000);
}

}  // namespace gpusweep::test
