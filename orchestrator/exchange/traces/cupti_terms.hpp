// Both tools pass on CUPTI's records, and so share its names and its limits. What is out of range
// is an input_error, to which the reader adds the place.
#pragma once

#include <array>
#include <string>
#include <string_view>

#include "model/trace.hpp"

namespace gpusweep::traces {

// `cudaMemcpy_ptds_v7000` is a call of `cudaMemcpy`.
trace_event call_named(std::string_view name);

// cudaEventQuery leaves the same record as cudaEventSynchronize, but doesn't wait.
inline bool may_wait(const trace_event& call) {
  return !call.name.text().ends_with("Query");
}

trace_event kernel_named(const std::string& name);

// "Command Buffer Full" is a `full_queue`, "Lazy Function Loading" a `compilation`, and so on.
trace_event overhead_named(const std::string& name);

// Sums and differences of two such times don't overflow.
inline constexpr std::int64_t most_file_time_ns = std::int64_t{1} << 61U;

// An end before the start, as a step of the clock gives, is taken for the start.
void set_times(trace_event& event, std::int64_t start_ns, std::int64_t end_ns);

using launch_extent = std::array<std::int64_t, 3>;
void set_launch(trace_event& kernel, const launch_extent& grid, const launch_extent& block);

std::int64_t checked_bytes(std::int64_t bytes);
std::int32_t checked_id(std::int64_t id, std::string_view of_what);

}  // namespace gpusweep::traces
