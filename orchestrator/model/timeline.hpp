#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/enum_names.hpp"

// What happened when in one cell, from the attachment that runtime/sdk/cupti/timeline.hpp writes.
namespace gpusweep {

inline constexpr const char* timeline_attachment = "timeline";

GPUSWEEP_ENUM(span_kind, phase, call, device, block);

struct timeline_span {
  span_kind kind;
  std::int64_t track;  // a thread, a stream or an SM
  double start_us;
  double duration_us;
  std::string name;
};

// Spans that follow each other without overlap.
struct timeline_row {
  std::string name;
  std::vector<timeline_span> spans;
};

// Throws input_error.
std::vector<timeline_span> parse_timeline(const std::string& text);

// Phases, threads, streams and SMs, in that order. A track has as many rows as it had spans at
// once.
std::vector<timeline_row> rows_of(std::vector<timeline_span> spans);

}  // namespace gpusweep
