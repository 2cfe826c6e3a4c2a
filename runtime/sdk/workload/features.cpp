#include "sdk/workload/features.hpp"

#include <functional>

#include "support/failure.hpp"

namespace gpusweep {
namespace sdk {

feature_lists features_of(const device_facts& device) {
  feature_lists lists;
  const auto add = [&](const std::string& name, bool supported) {
    std::string& list = supported ? lists.supported : lists.lacking;
    list += (list.empty() ? "" : ", ") + name;
  };
  const auto passes = [](const std::function<void()>& rule) -> bool {
    try {
      rule();
      return true;
    } catch (const unsupported&) {
      return false;
    }
  };
  for (const char* mode : {"registered", "zero_copy", "managed", "managed_prefetch", "pool"}) {
    add(concat("memory=", mode), passes([&] { require_mode(memory_mode_named(mode), device); }));
  }
  add("stream_kind=per_thread", device.per_thread_stream);
  add("priorities=staggered", device.lowest_priority != device.highest_priority);
  add("dispatch=graph", passes([&] { require_graphs(device); }));
  add("dispatch=persistent with memory=managed",
      passes([&] { require_access_while_running(memory_mode::managed, device); }));
  return lists;
}

void require_graphs(const device_facts& device) {
  if (!device.graphs) throw unsupported("graphs came with CUDA 10.1");
}

void require_access_while_running(memory_mode mode, const device_facts& device) {
  if (is_managed(mode) && !device.concurrent_managed_access) {
    throw unsupported(
        "the host may not touch managed memory while a kernel runs (concurrentManagedAccess is 0)");
  }
}

}  // namespace sdk
}  // namespace gpusweep
