#pragma once

#include <cstdint>
#include <string_view>

namespace gpusweep {

// What a function of CUDA's runtime or driver does to the order of a program's work.
enum class call_role : std::uint8_t {
  other,
  launch,
  graph_launch,
  host_function,  // that a stream runs in its turn
  copy,           // returns once it is done
  async_copy,
  device_wait,
  stream_wait,
  event_wait,
  record_event,
  order_by_event,  // makes a stream wait, and not the host
  allocate,
  allocate_managed,
  allocate_from_pool,
  free,  // waits for the device too
  map_host_memory,
  prefetch,
  load_code
};

call_role role_of_call(std::string_view function);

constexpr bool is_wait(call_role role) {
  return role == call_role::device_wait || role == call_role::stream_wait ||
         role == call_role::event_wait;
}

constexpr bool is_allocation(call_role role) {
  return role == call_role::allocate || role == call_role::allocate_managed;
}

}  // namespace gpusweep
