#include "analysis/trace/call_roles.hpp"

#include <array>
#include <utility>

namespace gpusweep {

call_role role_of_call(std::string_view function) {
  using enum call_role;
  // By the start of the name after `cuda` or `cu`. The first that fits decides.
  static constexpr auto roles = std::to_array<std::pair<std::string_view, call_role>>(
      {{"LaunchHostFunc", host_function},
       {"StreamAddCallback", host_function},
       {"Launch", launch},
       {"GraphLaunch", graph_launch},
       {"Memcpy", copy},
       {"DeviceSynchronize", device_wait},
       {"ThreadSynchronize", device_wait},
       {"CtxSynchronize", device_wait},
       {"StreamSynchronize", stream_wait},
       {"EventSynchronize", event_wait},
       {"EventRecord", record_event},
       {"StreamWaitEvent", order_by_event},
       {"MallocManaged", allocate_managed},
       {"MemAllocManaged", allocate_managed},
       {"Malloc", allocate},
       {"MemAlloc", allocate},
       {"HostAlloc", allocate},
       {"MemHostAlloc", allocate},
       {"HostRegister", allocate},
       {"MemHostRegister", allocate},
       {"Free", call_role::free},
       {"MemFree", call_role::free},
       {"HostUnregister", call_role::free},
       {"MemHostUnregister", call_role::free},
       {"HostGetDevicePointer", map_host_memory},
       {"MemHostGetDevicePointer", map_host_memory},
       {"MemPrefetch", prefetch},
       {"ModuleLoad", load_code},
       {"LibraryLoad", load_code},
       {"LinkAdd", load_code},
       {"LinkComplete", load_code}});
  if (!function.starts_with("cu")) return other;
  function.remove_prefix(function.starts_with("cuda") ? 4 : 2);
  const bool is_async = function.find("Async") != std::string_view::npos;
  for (const auto& [start, role] : roles) {
    if (!function.starts_with(start)) continue;
    if (is_async && role == copy) return async_copy;
    // These take memory from a pool, and wait for nothing.
    if (is_async && role == allocate) return allocate_from_pool;
    return is_async && role == call_role::free ? other : role;
  }
  return other;
}

}  // namespace gpusweep
