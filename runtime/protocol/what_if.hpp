// What a plugin and gpusweep-what_if.so say to each other. The plugin writes a `what_if_report`
// into a file, and every process of the program maps that. So the report is whole however they end.
#pragma once

#include <cstddef>
#include <cstdint>

namespace gpusweep {
namespace protocol {

// Names that file. Without it, the library changes nothing.
const char* const what_if_variable = "GPUSWEEP_WHAT_IF";

const char* const what_if_parameter = "what_if";

// With this option, a cell also gives the fact after it, in microseconds, where its report has it.
const char* const working_time_option = "what_if.timed";
const char* const working_time_fact = "working_time";

enum class change : std::uint8_t {
  as_written,
  non_blocking_streams,
  pinned_copies,
  pooled_allocations,
  prefetched,
  zero_copy
};
const char* const change_names[] = {"as_written",         "non_blocking_streams", "pinned_copies",
                                    "pooled_allocations", "prefetched",           "zero_copy"};

inline const char* name_of_change(change which) {
  return change_names[static_cast<std::size_t>(which)];
}

enum class call_group : std::uint8_t {
  launches,
  waits,
  pageable_copies,  // large ones
  other_copies,
  allocations,  // and frees
  managed_allocations,
  blocking_streams  // that are made
};
const std::size_t call_groups = 7;

struct what_if_report {
  // What is asked for.
  std::uint64_t changed;       // a `change`
  std::uint64_t checks;        // the results, which takes time
  std::uint64_t counts_calls;  // of each group

  std::uint64_t applied;  // how often the change made a difference

  // The results: each piece that is copied back from the device, and each managed buffer as it is
  // last left. Their digests are added up, since the order of threads and streams may vary.
  std::uint64_t digest;
  std::uint64_t pieces;
  std::uint64_t unread_pieces;
  std::uint64_t late_pieces;  // that arrive after their call has returned

  // From the first allocation, stream, copy or launch until the last process has begun to exit and
  // its work has ended, on the monotonic clock. That leaves out the context's making and ending,
  // which vary by more than many a change wins. It holds only if no process is still `working`.
  std::uint64_t first_ns;
  std::uint64_t last_ns;
  std::uint64_t working;

  std::uint64_t calls[call_groups];
  std::uint64_t calls_ns[call_groups];
};

}  // namespace protocol
}  // namespace gpusweep
