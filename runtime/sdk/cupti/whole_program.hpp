// What a recording of a whole program needs of CUPTI, beyond a `tracer` of `everything`.
#pragma once

#include <cstdint>

#include "protocol/records.hpp"

namespace gpusweep {
namespace sdk {

struct api_call {
  const char* function;  // without its version
  const char* kernel;    // mangled; null unless it is a launch
  std::uint32_t request;
  std::uint32_t id;  // of the function, among the runtime's and the driver's
};

// Adds the records of streams, events, waits, ranges, overheads and page faults, as far as this
// CUPTI has them. From then on `hear` is called on the program's thread, as it enters a function
// that a finding may name. Call it once, while the driver starts.
void trace_whole_program(void (*hear)(const api_call&));

// Puts a CUpti_Activity into our terms, and its name into `name`, which lasts as long as the
// activity. False for one that tells nothing, such as work that never ended.
bool translate_activity(const void* activity, protocol::record& into, const char*& name);

}  // namespace sdk
}  // namespace gpusweep
