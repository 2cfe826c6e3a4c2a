#pragma once

#include "exchange/traces/trace_file.hpp"
#include "model/diagnosis.hpp"
#include "protocol/records.hpp"

namespace gpusweep {

// One execution of a program, as gpusweep has recorded it.
struct own_recording {
  protocol::execution_end end = protocol::execution_end::succeeded;
  std::string failure;  // "exited with status 3; its last output was: ..."

  trace_file file;  // without facts
  std::size_t traced_processes = 0;
  std::string refusal;             // why some process couldn't be traced
  std::vector<std::string> lacks;  // sentences on what is missing from the others

  bool is_counted = false;
  std::vector<call_total> calls;
};

// Reads the attachment of the pass `diagnose`.
own_recording read_own_records(const std::string& bytes,
                               std::size_t most_events = most_trace_events);

}  // namespace gpusweep
