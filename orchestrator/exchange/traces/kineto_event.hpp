#pragma once

#include <optional>

#include "exchange/traces/cupti_terms.hpp"
#include "exchange/traces/json_scanner.hpp"

namespace gpusweep::traces {

enum class kineto_category : std::uint8_t {
  other,
  call,
  kernel,
  copy,
  memset,
  stream_use,  // tells which stream or event a call names
  overhead,
  annotation,
  operation,
  python_frame,
  whole_trace
};

// An element of `traceEvents`, as PyTorch's library Kineto writes it.
struct kineto_event {
  struct numbers {
    std::optional<std::int64_t> start_ns;  // empty if it is no number, or out of range
    std::optional<std::int64_t> duration_ns = 0;
    std::int64_t pid = 0;
    std::int64_t tid = 0;
    std::optional<std::int64_t> device;
    std::optional<std::int64_t> stream;
    std::int64_t context = 1;
    std::int64_t correlation = 0;
    std::int64_t bytes = 0;
    launch_extent grid{};
    launch_extent block{};
    std::int64_t awaited = 0;
    std::int64_t awaited_stream = -1;
    bool has_kineto_id = false;  // other tools use some of the same categories
  };

  // Reads the next one over this, which saves allocating its texts anew.
  void read(json_scanner& json);

  kineto_category category = kineto_category::other;  // also of all that has no duration
  std::string name;
  std::string call_stack;  // of an operator, in old releases
  numbers has;
};

// The first whole number in a text such as "stream 7", or 0.
std::int64_t number_in(std::string_view text);

}  // namespace gpusweep::traces
