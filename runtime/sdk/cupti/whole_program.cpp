#include "sdk/cupti/whole_program.hpp"

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "protocol/trace.hpp"
#include "sdk/cupti/library.hpp"
#include "support/strings.hpp"

#ifdef GPUSWEEP_HAS_TRACER
#include <cupti_activity.h>
#include <cupti_callbacks.h>
#endif

namespace gpusweep {
namespace sdk {

// As in tracer.cpp, the records are CUDA 9's, whose fields later ones have kept in their places.
#ifdef GPUSWEEP_HAS_TRACER
namespace {

using protocol::event_kind;
using protocol::host_memory;
using protocol::record;
using protocol::record_kind;

// CUDA 13 has about 850 functions in its driver, and 550 in its runtime.
const std::uint32_t ids_in_domain = 2048;

struct api_function {
  std::string name;  // empty if there is none, or it isn't worth a record
  event_kind kind;
  bool is_launch;
};

struct api_functions {
  std::vector<api_function> all = std::vector<api_function>(std::size_t(2) * ids_in_domain);
  void (*hear)(const api_call&) = nullptr;
};

// Never destroyed, since a program may call CUDA from any destructor.
api_functions& functions() {
  static auto* const known = new api_functions();
  return *known;
}

std::uint32_t id_of(bool is_runtime, CUpti_CallbackId function) {
  return function >= ids_in_domain ? 0 : function + (is_runtime ? ids_in_domain : 0);
}

// Frameworks call these around every launch, and they take no time to speak of.
bool is_trivial(const std::string& name) {
  const std::array<const char*, 13> all = {
      {"cudaGetDevice", "cudaGetLastError", "cudaPeekAtLastError", "cudaDeviceGetAttribute",
       "cudaStreamIsCapturing", "cudaStreamGetCaptureInfo", "cudaStreamGetPriority",
       "cuKernelGetName", "cuCtxGetCurrent", "cuDeviceGetAttribute", "cuDevicePrimaryCtxGetState",
       "cuGetProcAddress", "cuPointerGetAttribute"}};
  return std::find(all.begin(), all.end(), name) != all.end();
}

bool deserves_place(const std::string& name) {
  const std::array<const char*, 13> parts = {{"Launch", "Memcpy", "Memset", "Synchronize", "Alloc",
                                              "Malloc", "Free", "egister", "EventRecord",
                                              "WaitEvent", "Prefetch", "Load", "cuLink"}};
  return std::any_of(parts.begin(), parts.end(),
                     [&](const char* part) { return contains(name, part); });
}

// Page faults can be asked for only once the driver has started.
void trace_page_faults() {
  std::vector<CUpti_ActivityUnifiedMemoryCounterConfig> counters;
  for (const auto kind : {CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_HTOD,
                          CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_DTOH,
                          CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_CPU_PAGE_FAULT_COUNT,
                          CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_GPU_PAGE_FAULT})
    counters.push_back(
        {CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_SCOPE_PROCESS_SINGLE_DEVICE, kind, 0, 1});
  if (cupti_library().try_call("cuptiActivityConfigureUnifiedMemoryCounter", counters.data(),
                               static_cast<std::uint32_t>(counters.size())) == CUPTI_SUCCESS)
    GPUSWEEP_CUPTI(cuptiActivityEnable)(CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER);
}

void on_callback(void* /*own*/, CUpti_CallbackDomain domain, CUpti_CallbackId function,
                 const void* data) {
  static __thread int depth = 0;  // the driver's calls are within the runtime's
  if (domain == CUPTI_CB_DOMAIN_RESOURCE) {
    trace_page_faults();
    return;
  }
  const auto& call = *static_cast<const CUpti_CallbackData*>(data);
  if (call.callbackSite != CUPTI_API_ENTER) {
    depth = std::max(0, depth - 1);  // the call that started the driver was never entered
    return;
  }
  if (depth++ > 0) return;
  const std::uint32_t id = id_of(domain == CUPTI_CB_DOMAIN_RUNTIME_API, function);
  const api_function& known = functions().all[id];
  functions().hear(
      {known.name.c_str(), known.is_launch ? call.symbolName : nullptr, call.correlationId, id});
}

// Null if the program's own profiler has taken the one that there is.
CUpti_SubscriberHandle subscribe() {
  CUpti_SubscriberHandle made = nullptr;
  const int answer =
      cupti_library().try_call("cuptiSubscribe", &made, &on_callback, static_cast<void*>(nullptr));
  return answer == CUPTI_SUCCESS ? made : nullptr;
}

void learn_functions(bool is_runtime, CUpti_SubscriberHandle subscriber) {
  const auto domain = is_runtime ? CUPTI_CB_DOMAIN_RUNTIME_API : CUPTI_CB_DOMAIN_DRIVER_API;
  const auto get_name = GPUSWEEP_CUPTI(cuptiGetCallbackName);
  for (CUpti_CallbackId function = 1; function < ids_in_domain; ++function) {
    const char* whole = nullptr;
    if (get_name(domain, function, &whole) != CUPTI_SUCCESS || whole == nullptr) continue;
    std::string name = whole;
    name.erase(std::min(name.size(), name.find('_', name.find_first_not_of('_'))));
    if (is_trivial(name)) {
      cupti_library().try_call(
          is_runtime ? "cuptiActivityEnableRuntimeApi" : "cuptiActivityEnableDriverApi", function,
          std::uint8_t(0));
      continue;
    }
    functions().all[id_of(is_runtime, function)] = {
        name, protocol::kind_of_call(name), contains(name, "Launch") && contains(name, "Kernel")};
    if (subscriber != nullptr && deserves_place(name))
      GPUSWEEP_CUPTI(cuptiEnableCallback)(1, subscriber, domain, function);
  }
}

template <class Activity>
record timed(const Activity& activity, event_kind kind) {
  record made(record_kind::event, kind);
  made.start_ns = static_cast<std::int64_t>(activity.start);
  made.end_ns = static_cast<std::int64_t>(activity.end);
  return made;
}

template <class Activity>
record work_of(const Activity& activity, event_kind kind) {
  record made = timed(activity, kind);
  made.request = activity.correlationId;
  made.device = activity.deviceId;
  made.context = activity.contextId;
  made.stream = activity.streamId;
  return made;
}

template <class Activity, class Type>
record naming_stream(const Activity& activity, record_kind kind, Type type) {
  record made(kind, type);
  made.request = activity.correlationId;
  made.context = activity.contextId;
  made.stream = activity.streamId;
  return made;
}

record record_of(const CUpti_ActivityKernel4& kernel, const char*& name) {
  record made = work_of(kernel, event_kind::kernel);
  made.size = static_cast<std::int64_t>(kernel.gridX) * kernel.gridY * kernel.gridZ;
  made.detail = static_cast<std::int64_t>(kernel.blockX) * kernel.blockY * kernel.blockZ;
  name = kernel.name;
  return made;
}

record record_of(const CUpti_ActivityMemcpy& copy) {
  const auto goes = [&](CUpti_ActivityMemcpyKind one, CUpti_ActivityMemcpyKind other) {
    return copy.copyKind == one || copy.copyKind == other;
  };
  const auto has = [&](CUpti_ActivityMemoryKind kind) {
    return copy.srcKind == kind || copy.dstKind == kind;
  };
  event_kind kind = event_kind::other_copy;
  if (goes(CUPTI_ACTIVITY_MEMCPY_KIND_HTOD, CUPTI_ACTIVITY_MEMCPY_KIND_HTOA))
    kind = event_kind::copy_to_device;
  if (goes(CUPTI_ACTIVITY_MEMCPY_KIND_DTOH, CUPTI_ACTIVITY_MEMCPY_KIND_ATOH))
    kind = event_kind::copy_to_host;
  host_memory memory = host_memory::unknown;
  if (has(CUPTI_ACTIVITY_MEMORY_KIND_PINNED)) memory = host_memory::pinned;
  if (has(CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE)) memory = host_memory::pageable;
  record made = work_of(copy, kind);
  made.size = static_cast<std::int64_t>(copy.bytes);
  made.detail = static_cast<std::int64_t>(memory);
  return made;
}

// A copy between two devices has a struct whose name has changed. It is that of any other copy,
// with four more words before its request.
record record_of_peer_copy(const CUpti_ActivityMemcpy& copy) {
  record made = record_of(copy);
  std::array<std::uint32_t, 5> words = {};
  std::copy_n(reinterpret_cast<const char*>(&copy) + offsetof(CUpti_ActivityMemcpy, correlationId),
              sizeof(words), reinterpret_cast<char*>(words.data()));
  made.request = words.back();
  return made;
}

record record_of(const CUpti_ActivityMemset& memset) {
  record made = work_of(memset, event_kind::memset);
  made.size = static_cast<std::int64_t>(memset.bytes);
  return made;
}

record record_of(const CUpti_ActivityAPI& call, const char*& name) {
  const api_function& known =
      functions().all[id_of(call.kind == CUPTI_ACTIVITY_KIND_RUNTIME, call.cbid)];
  if (known.name.empty()) return record();
  record made = timed(call, known.kind);
  made.request = call.correlationId;
  made.thread = call.threadId;
  name = known.name.c_str();
  return made;
}

record record_of(const CUpti_ActivityStream& stream) {
  using protocol::stream_kind;
  // By CUpti_ActivityStreamFlag.
  const std::array<stream_kind, 4> kinds = {{stream_kind::unknown, stream_kind::blocking,
                                             stream_kind::non_blocking, stream_kind::legacy}};
  const std::uint32_t flag = static_cast<std::uint32_t>(stream.flag) & 0xFFFFU;
  return naming_stream(stream, record_kind::stream, kinds[flag < kinds.size() ? flag : 0]);
}

record record_of(const CUpti_ActivityCudaEvent& event) {
  record made = naming_stream(event, record_kind::event_mark, 0);
  made.detail = event.eventId;
  return made;
}

record record_of(const CUpti_ActivitySynchronization& wait) {
  using protocol::wait_kind;
  wait_kind kind = wait_kind::for_work;
  if (wait.type == CUPTI_ACTIVITY_SYNCHRONIZATION_TYPE_EVENT_SYNCHRONIZE)
    kind = wait_kind::for_event;
  if (wait.type == CUPTI_ACTIVITY_SYNCHRONIZATION_TYPE_STREAM_WAIT_EVENT)
    kind = wait_kind::stream_for_event;
  record made = naming_stream(wait, record_kind::wait, kind);
  made.detail = wait.cudaEventId;
  return made;
}

// By number, since the later kinds came with CUDA 12.
record record_of(const CUpti_ActivityOverhead& overhead, const char*& name) {
  const auto kind = static_cast<std::uint32_t>(overhead.overheadKind);
  record made;
  if (kind == CUPTI_ACTIVITY_OVERHEAD_DRIVER_COMPILER || kind == 4U << 16U || kind == 5U << 16U) {
    made = timed(overhead, event_kind::compilation);
    name = kind == CUPTI_ACTIVITY_OVERHEAD_DRIVER_COMPILER ? "compiling" : "loading code";
  } else if (kind == 6U << 16U) {
    made = timed(overhead, event_kind::full_queue);
    name = "full queue";
  } else {
    made = timed(overhead, event_kind::overhead);
    name = "tracing";
  }
  if (overhead.objectKind == CUPTI_ACTIVITY_OBJECT_THREAD)
    made.thread = overhead.objectId.pt.threadId;
  return made;
}

record record_of(const CUpti_ActivityMarker2& marker, const char*& name) {
  const auto flags = static_cast<std::uint32_t>(marker.flags);
  const bool starts = (flags & CUPTI_ACTIVITY_FLAG_MARKER_START) != 0;
  if (!starts && (flags & CUPTI_ACTIVITY_FLAG_MARKER_END) == 0) return record();
  record made(starts ? record_kind::range_start : record_kind::range_end);
  made.start_ns = made.end_ns = static_cast<std::int64_t>(marker.timestamp);
  made.thread = marker.objectId.pt.threadId;
  made.detail = marker.id;
  if (starts) name = marker.name;
  return made;
}

record record_of(const CUpti_ActivityUnifiedMemoryCounter2& counter, const char*& name) {
  record made = timed(counter, event_kind::migration);
  made.stream = -1;
  const bool is_up =
      counter.counterKind == CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_HTOD;
  if (is_up ||
      counter.counterKind == CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_DTOH) {
    made.size = static_cast<std::int64_t>(counter.value);
    made.device = is_up ? counter.dstId : counter.srcId;
    if (counter.flags == CUPTI_ACTIVITY_UNIFIED_MEMORY_MIGRATION_CAUSE_USER) {
      made.type =
          static_cast<std::int64_t>(is_up ? event_kind::copy_to_device : event_kind::copy_to_host);
    }
  } else if (counter.counterKind == CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_GPU_PAGE_FAULT) {
    made.device = counter.srcId;
    name = "page fault on the device";
  } else {
    made.end_ns = made.start_ns;  // the field means something else
    name = "page fault on the host";
  }
  return made;
}

template <class Activity>
const Activity& as(const void* activity) {
  return *static_cast<const Activity*>(activity);
}

record record_of_any(const void* activity, const char*& name) {
  switch (as<CUpti_Activity>(activity).kind) {
    case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL:
      return record_of(as<CUpti_ActivityKernel4>(activity), name);
    case CUPTI_ACTIVITY_KIND_MEMCPY:
      return record_of(as<CUpti_ActivityMemcpy>(activity));
    case CUPTI_ACTIVITY_KIND_MEMCPY2:
      return record_of_peer_copy(as<CUpti_ActivityMemcpy>(activity));
    case CUPTI_ACTIVITY_KIND_MEMSET:
      return record_of(as<CUpti_ActivityMemset>(activity));
    case CUPTI_ACTIVITY_KIND_RUNTIME:
    case CUPTI_ACTIVITY_KIND_DRIVER:
      return record_of(as<CUpti_ActivityAPI>(activity), name);
    case CUPTI_ACTIVITY_KIND_STREAM:
      return record_of(as<CUpti_ActivityStream>(activity));
    case CUPTI_ACTIVITY_KIND_CUDA_EVENT:
      return record_of(as<CUpti_ActivityCudaEvent>(activity));
    case CUPTI_ACTIVITY_KIND_SYNCHRONIZATION:
      return record_of(as<CUpti_ActivitySynchronization>(activity));
    case CUPTI_ACTIVITY_KIND_OVERHEAD:
      return record_of(as<CUpti_ActivityOverhead>(activity), name);
    case CUPTI_ACTIVITY_KIND_MARKER:
      return record_of(as<CUpti_ActivityMarker2>(activity), name);
    case CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER:
      return record_of(as<CUpti_ActivityUnifiedMemoryCounter2>(activity), name);
    default:
      return record();
  }
}

}  // namespace

void trace_whole_program(void (*hear)(const api_call&)) {
  functions().hear = hear;
  auto* const subscriber = subscribe();
  learn_functions(true, subscriber);
  learn_functions(false, subscriber);
  for (const CUpti_ActivityKind kind :
       {CUPTI_ACTIVITY_KIND_MEMCPY2, CUPTI_ACTIVITY_KIND_STREAM, CUPTI_ACTIVITY_KIND_CUDA_EVENT,
        CUPTI_ACTIVITY_KIND_SYNCHRONIZATION, CUPTI_ACTIVITY_KIND_OVERHEAD,
        CUPTI_ACTIVITY_KIND_MARKER})
    GPUSWEEP_CUPTI(cuptiActivityEnable)(kind);
  if (subscriber == nullptr) return;
  GPUSWEEP_CUPTI(cuptiEnableCallback)
  (1, subscriber, CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_CU_INIT_FINISHED);
}

bool translate_activity(const void* activity, protocol::record& into, const char*& name) {
  name = nullptr;
  into = record_of_any(activity, name);
  if (into.kind == record_kind::event) return into.start_ns != 0 && into.end_ns >= into.start_ns;
  return into.kind != record_kind::text;
}
#else
void trace_whole_program(void (* /*hear*/)(const api_call&)) {}

bool translate_activity(const void* /*activity*/, protocol::record& /*into*/,
                        const char*& /*name*/) {
  return false;
}
#endif

}  // namespace sdk
}  // namespace gpusweep
