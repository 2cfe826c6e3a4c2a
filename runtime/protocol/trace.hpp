// What happened when, on the host and on the device. A cell's attachment `timeline` is one, as is
// the file that each traced process of a program leaves, and what `diagnose` makes of another
// tool's trace.
//
// As text it is messages (worker.hpp): a heading, and one for each event. A field that is 0 isn't
// written and one that isn't known is passed over, so stored traces outlast a new field.
//
//   gpusweep-trace FAILURE
//   KIND NAME FIELD=NUMBER... place=TEXT
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "protocol/interned_text.hpp"

namespace gpusweep {
namespace protocol {

const char* const trace_heading = "gpusweep-trace";

// Names the directory in which each traced process of a program leaves its trace, as PID.trace.
const char* const trace_directory_variable = "GPUSWEEP_TRACE_DIRECTORY";

enum class event_kind : std::uint8_t {
  phase,  // a stretch that the plugin has named
  call,
  wait,  // a call that only waits for the device
  kernel,
  more_kernels,  // `count` launches that were left out. It lasts as long as they did, added up
  copy_to_device,
  copy_to_host,
  other_copy,
  memset,
  block,
  range,        // a stretch of a thread that the program has named, as with NVTX
  migration,    // managed pages that move, or whose fault is served, without the program's asking
  compilation,  // the driver compiles or loads code, within a call
  full_queue,   // a call waits for room in the driver's queue
  overhead      // the tracer's own work on a thread
};

// Work on a `blocking` stream and work on the `legacy` default stream wait for each other.
enum class stream_kind : std::uint8_t { unknown, legacy, blocking, non_blocking };

enum class host_memory : std::uint8_t { unknown, pageable, pinned };

// Streams, threads and requests are numbered within their process. 0 is none, or one that isn't
// known.
struct trace_event {
  trace_event(event_kind of, interned_text called, std::int64_t start, std::int64_t end)
      : kind(of), name(called), start_ns(start), end_ns(end) {}

  event_kind kind;
  stream_kind stream_is = stream_kind::unknown;
  host_memory memory = host_memory::unknown;  // of a copy's end on the host
  std::int32_t process = 0;
  std::int32_t device = 0;   // of a kernel, a copy, a memset or a migration
  std::int32_t threads = 0;  // in each block of a kernel
  interned_text name;        // of a phase, a range, a function or a kernel
  interned_text place;       // where a call was made, as exactly as is known: "app.cu:31"
  std::int64_t start_ns;
  std::int64_t end_ns;
  std::int64_t request = 0;  // a call has the same as the kernels and copies that it asks for
  std::int64_t awaited = 0;  // for a call that waits for an event, the request that recorded it
  std::int64_t thread = 0;   // of all that happens on the host
  std::int64_t stream = 0;   // of a kernel, a copy or a memset; or the one that a call names
  std::int64_t bytes = 0;    // of a copy, a memset or a migration
  std::int64_t blocks = 0;   // of a kernel, or of a block's launch
  std::int64_t block = 0;    // a block's index
  std::int64_t launch = 0;   // a block's, from 1, if its phase has several
  std::int64_t sm = 0;       // where a block ran
  std::int64_t count = 0;    // the events that a phase had, or that `more_kernels` stands for
  std::int64_t kept = 0;     // how many of a phase's events the trace has

  std::int64_t duration_ns() const { return end_ns - start_ns; }
  bool is_on_host() const { return kind == event_kind::call || kind == event_kind::wait; }
  bool is_copy() const {
    return kind == event_kind::copy_to_device || kind == event_kind::copy_to_host ||
           kind == event_kind::other_copy;
  }
  // A kernel, a copy or a memset.
  bool is_work() const {
    return kind == event_kind::kernel || kind == event_kind::memset || is_copy();
  }
};

struct trace {
  std::vector<trace_event> events;
  std::string failure;  // why it lacks events that it doesn't count either
};

// `call` or `wait`, for a function of CUDA's runtime or driver.
event_kind kind_of_call(const std::string& function);

std::string text_of(const trace& recorded);

// Throws std::invalid_argument with the line that is garbled.
trace parse_trace(const std::string& text);

}  // namespace protocol
}  // namespace gpusweep
