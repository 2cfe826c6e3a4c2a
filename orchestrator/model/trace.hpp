#pragma once

#include <optional>
#include <string>

#include "model/results/run.hpp"
#include "protocol/trace.hpp"

namespace gpusweep {

using protocol::event_kind;
using protocol::host_memory;
using protocol::interned_text;
using protocol::stream_kind;
using protocol::trace;
using protocol::trace_event;

// The name of a pass, and of the attachment in which it leaves its trace.
inline constexpr const char* timeline_pass = "timeline";

// Of any release. Throws input_error if it is garbled.
std::optional<trace> trace_of(const cell_record& cell);

// What a reader sees, such as "copy to the host, 64 bytes" or "block 3 of 8".
std::string label_of(const trace_event& event);

}  // namespace gpusweep
