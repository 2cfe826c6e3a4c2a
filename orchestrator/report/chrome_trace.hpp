#pragma once

#include <ostream>
#include <string>
#include <vector>

namespace gpusweep {

struct cell_timeline {
  std::string title;
  std::string spans;  // the attachment, as runtime/sdk/cupti/timeline.hpp describes it
};

// A trace file for Perfetto or chrome://tracing, with one process for each cell. Throws input_error
// if an attachment is garbled.
void write_chrome_trace(std::ostream& out, const std::vector<cell_timeline>& cells);

}  // namespace gpusweep
