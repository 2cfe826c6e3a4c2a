// The recording of a whole program, as it travels from the program to the orchestrator. It is much
// as CUPTI gives it, and in any order: exchange/traces/own_records.cpp makes a `trace` of it. It is
// never stored, so its form may change with any release.
//
// A record is its kind, a mask of the fields that aren't 0, and those fields, all as
// variable-length numbers. A million events take about 15 MB.
#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>

namespace gpusweep {
namespace protocol {

// The pass that executes a program once while it is traced. With the option, the execution outlasts
// the request, so that the orchestrator can stop it. Its value is `trace` or `calls` to start it
// under that instrument, and then `wait` or `stop`. The reply after which it has ended has an
// attachment of the pass's name: an `execution`, its `process`es, and its `tally`s if it was
// counted. One whose trace is likely to fail is counted too.
const char* const recording_pass = "diagnose";
const char* const recording_option = "diagnose.step";

// Names the directory to which each process of the program appends its records, in a file of its
// own. Once that has the file `stop`, they write what they have, and an `ending`.
const char* const records_directory_variable = "GPUSWEEP_RECORDS_DIRECTORY";
const char* const records_suffix = ".records";
const char* const stop_file = "stop";

const std::int64_t most_recorded_events = 1500000;

// Times are on the target's monotonic clock. The fields that aren't named here are 0.
enum class record_kind : std::uint8_t {
  text,  // what a later record's `name` means. They count from 1

  // `type` is an event_kind, and `size` its bytes or blocks. `detail` is a kernel's threads in a
  // block, or a copy's host_memory. Work has a `context`, and a `stream` unless that is -1.
  event,
  stream,       // `type` is the stream_kind of the `stream` in that `context`
  event_mark,   // the `request` records the CUDA event `detail` in that `stream`
  wait,         // the `request` is a wait_kind, given by `type`, for that `stream` or event
  range_start,  // of the range `detail`, with its `name` and `thread`
  range_end,

  // The stack `detail`, from which calls of the function `name` are made. Its text is a message of
  // the kernel that they launch, and then each frame's file, address and function's address in it.
  site,
  call_site,  // the `request` comes from the site `detail`
  place,      // the site `detail` of the process before is at `text`

  cut,      // `size` events so far were left out, of which the first ended at `start_ns`
  ending,   // the process has written all. `text` says why that lacks something, or is empty
  refusal,  // the process can't be traced, for the reason in `text`

  execution,  // from `start_ns` to `end_ns`; `type` is an execution_end, and `text` its failure
  process,    // its `text` is one process's records, unless `size` says that they found no room
  tally       // `size` calls of the call_group `type` took `detail` nanoseconds
};

enum class wait_kind : std::uint8_t { for_work, for_event, stream_for_event };
enum class execution_end : std::uint8_t { succeeded, failed, stopped, never_started };

struct record {
  explicit record(record_kind of = record_kind::text) : kind(of) {}

  template <class Enum>
  record(record_kind of, Enum which) : kind(of), type(static_cast<std::int64_t>(which)) {}

  record_kind kind;
  std::int64_t type = 0;
  std::int64_t name = 0;
  std::int64_t start_ns = 0;
  std::int64_t end_ns = 0;
  std::int64_t request = 0;
  std::int64_t thread = 0;
  std::int64_t device = 0;
  std::int64_t context = 0;
  std::int64_t stream = 0;
  std::int64_t size = 0;
  std::int64_t detail = 0;
  std::string text;
};

// Both sides hold a record's start, request and thread against the last ones, which are near.
struct recent_values {
  std::uint64_t start_ns = 0;
  std::uint64_t request = 0;
  std::uint64_t thread = 0;
};

class record_writer {
 public:
  void add(const record& next);

  // For a record's `name`. It adds a `text` the first time.
  std::int64_t number_of(const std::string& name);

  // The bytes since the last call, which follow on from those.
  std::string take();

 private:
  std::string bytes_;
  recent_values recent_;
  std::unordered_map<std::string, std::int64_t> names_;
};

// The bytes must outlive it.
class record_reader {
 public:
  explicit record_reader(const std::string& bytes) : bytes_(&bytes) {}

  // False at the end, and at a record that is cut short, as a crash may leave one.
  bool next(record& into);

 private:
  bool read_number(std::uint64_t& into);

  const std::string* bytes_;
  std::size_t at_ = 0;
  recent_values recent_;
};

}  // namespace protocol
}  // namespace gpusweep
