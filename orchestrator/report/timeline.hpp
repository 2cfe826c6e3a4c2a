#pragma once

#include <ostream>
#include <string>
#include <vector>

#include "base/enum_names.hpp"
#include "model/trace.hpp"

// A trace as rows for a reader.
namespace gpusweep {

GPUSWEEP_ENUM(row_kind, phase, range, call, device, block);

struct timeline_span {
  double start_us;
  double duration_us;
  std::string label;
  const trace_event* event;
};

// Spans that follow each other without overlap.
struct timeline_row {
  std::string name;
  row_kind kind;
  std::vector<timeline_span> spans;
};

// Phases, threads with their ranges, streams and SMs, in that order. Each has as many rows as it
// had events at once. The rows point into the trace.
std::vector<timeline_row> rows_of(const trace& recorded);

// A file for Perfetto or chrome://tracing, with one process for each cell that has a trace.
void write_chrome_trace(std::ostream& out, const std::vector<const cell_record*>& cells);

}  // namespace gpusweep
