#pragma once

#include <filesystem>

#include "model/trace.hpp"

namespace gpusweep {

// Of a longer trace, the earliest are kept.
inline constexpr std::size_t most_trace_events = 1'500'000;

// A trace of a whole program.
struct trace_file {
  std::string tool;  // "PyTorch's profiler" or "Nsight Systems"; empty for our own

  // Its events are in any order, with times from the start of the recording. None ends before it
  // starts. Calls have no suffix such as `_v3020`, and kernels have their whole, demangled names.
  trace recorded;
  std::int64_t end_ns = 0;    // of the recording, or of its kept part. No event ends later
  std::int64_t left_out = 0;  // events past the limit, which all start after those that were kept

  // Where the file tells them: `device` (its name), `sm_count`, `threads_per_sm` and `host`.
  fact_map facts;
  std::string started_at;  // as in run_info, or empty
};

// The format is told by the content, which may be gzipped. Throws an input_error with the file's
// name and the cause.
trace_file read_trace_file(const std::filesystem::path& path,
                           std::size_t most_events = most_trace_events);

}  // namespace gpusweep
