#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "protocol/trace.hpp"

namespace gpusweep {
namespace sdk {

using protocol::event_kind;
using protocol::trace_event;

// Collects CUPTI's activity records while it lives. It slows every launch, and may go on doing so,
// so nothing that is timed by the host's clock may follow it in a process. One at a time.
class tracer {
 public:
  // To time kernels that overlap, CUPTI adds code to every block. `serial_kernels` adds none, but
  // makes the kernels run one by one.
  enum class extent : std::uint8_t { kernels, serial_kernels, with_copies_and_waits, everything };

  // Throws `unsupported` if CUPTI is missing or refuses.
  explicit tracer(extent what);

  // In nanoseconds, on the clock of its events.
  static std::int64_t now();

  // What has ended since the last call, by start, and the longer first. Throws `unsupported` if a
  // record was lost.
  static std::vector<trace_event> take();

  // The file that holds CUPTI. Throws `unsupported` if it is missing.
  static std::string library_path();

  // For a process whose records would be too many to keep. CUPTI's threads call it, one at a time.
  class listener {
   public:
    virtual ~listener() = default;
    virtual void on_first_record() = 0;  // as CUPTI begins it, so before the event has ended
    virtual void on_event(const trace_event& /*seen*/) {}

    // True if it has read that CUpti_Activity itself, which then makes no event.
    virtual bool takes(const void* /*activity*/) { return false; }
  };

  // Call it before making the tracer. From then on the records go to the listener, not to take().
  static void stream_to(listener& chosen);

  // Hands the listener the buffers whose records have all ended. It waits for no work.
  static void flush_stream();

  // As the process exits. Throws `unsupported` unless the listener has now had every record.
  static void end_stream();

 private:
  // One for each kind of record. Destroying it switches that kind off.
  std::vector<std::unique_ptr<tracer, std::function<void(tracer*)>>> enabled_;
};

}  // namespace sdk
}  // namespace gpusweep
