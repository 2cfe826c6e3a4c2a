#include "sdk/cupti/tracer.hpp"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <mutex>

#include "sdk/cupti/library.hpp"
#include "support/failure.hpp"
#include "support/mangled_names.hpp"
#include "support/strings.hpp"

// Defined where this file compiles with it, which build/instruments.sh tries.
#ifdef GPUSWEEP_HAS_TRACER
#include <cupti_activity.h>
#include <cupti_version.h>
#endif

namespace gpusweep {
namespace sdk {

// The records are CUDA 9's. Later ones have kept the fields that are read here in their places.
#ifdef GPUSWEEP_HAS_TRACER
namespace {

const std::size_t buffer_bytes = std::size_t(1) << 20U;

// CUPTI hands buffers back on a thread of its own.
struct collected {
  std::mutex lock;
  std::vector<trace_event> all;
  bool has_lost_some = false;
  tracer::listener* listener = nullptr;
  std::atomic<std::size_t> buffers_lent{0};
  std::atomic<std::size_t> buffers_returned{0};
};

collected& records() {
  static collected state;
  return state;
}

template <class Record>
trace_event event_of(const Record& record, event_kind kind, const std::string& name) {
  return {kind, name, static_cast<std::int64_t>(record.start),
          static_cast<std::int64_t>(record.end)};
}

trace_event of_kernel(const CUpti_ActivityKernel4& record) {
  trace_event event = event_of(record, event_kind::kernel,
                               record.name != nullptr ? demangled(record.name) : "kernel");
  event.stream = record.streamId;
  event.blocks = static_cast<std::int64_t>(record.gridX) * record.gridY * record.gridZ;
  return event;
}

template <class Record>
trace_event of_copy(const Record& record, event_kind kind) {
  trace_event event = event_of(record, kind, "");
  event.stream = record.streamId;
  event.bytes = static_cast<std::int64_t>(record.bytes);
  return event;
}

event_kind kind_of_copy(const CUpti_ActivityMemcpy& record) {
  if (record.copyKind == CUPTI_ACTIVITY_MEMCPY_KIND_HTOD) return event_kind::copy_to_device;
  if (record.copyKind == CUPTI_ACTIVITY_MEMCPY_KIND_DTOH) return event_kind::copy_to_host;
  return event_kind::other_copy;
}

trace_event of_call(const CUpti_ActivityAPI& record) {
  const bool is_runtime = record.kind == CUPTI_ACTIVITY_KIND_RUNTIME;
  const auto domain = is_runtime ? CUPTI_CB_DOMAIN_RUNTIME_API : CUPTI_CB_DOMAIN_DRIVER_API;
  const char* name = nullptr;
  GPUSWEEP_CUPTI(cuptiGetCallbackName)(domain, record.cbid, &name);
  const std::string text = name != nullptr ? name : "call";
  trace_event event =
      event_of(record, protocol::kind_of_call(text), text.substr(0, text.find("_v")));
  event.thread = record.threadId;
  return event;
}

// By what it waits for. A stream's wait for an event holds up no thread.
void keep_wait(const CUpti_ActivitySynchronization& record, collected& into) {
  const char* name = nullptr;
  if (record.type == CUPTI_ACTIVITY_SYNCHRONIZATION_TYPE_EVENT_SYNCHRONIZE) name = "event";
  if (record.type == CUPTI_ACTIVITY_SYNCHRONIZATION_TYPE_STREAM_SYNCHRONIZE) name = "stream";
  if (record.type == CUPTI_ACTIVITY_SYNCHRONIZATION_TYPE_CONTEXT_SYNCHRONIZE) name = "device";
  if (name != nullptr) into.all.push_back(event_of(record, event_kind::wait, name));
}

void keep(CUpti_ActivityKind kind, const void* record, collected& into) {
  if (kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL || kind == CUPTI_ACTIVITY_KIND_KERNEL) {
    const auto& kernel = *static_cast<const CUpti_ActivityKernel4*>(record);
    // Zeros mean that the device had no room for the timestamps.
    if (kernel.start == 0 || kernel.end < kernel.start) into.has_lost_some = true;
    into.all.push_back(of_kernel(kernel));
  } else if (kind == CUPTI_ACTIVITY_KIND_MEMCPY) {
    const auto& copy = *static_cast<const CUpti_ActivityMemcpy*>(record);
    into.all.push_back(of_copy(copy, kind_of_copy(copy)));
  } else if (kind == CUPTI_ACTIVITY_KIND_MEMSET) {
    into.all.push_back(
        of_copy(*static_cast<const CUpti_ActivityMemset*>(record), event_kind::memset));
  } else if (kind == CUPTI_ACTIVITY_KIND_RUNTIME || kind == CUPTI_ACTIVITY_KIND_DRIVER) {
    into.all.push_back(of_call(*static_cast<const CUpti_ActivityAPI*>(record)));
  } else if (kind == CUPTI_ACTIVITY_KIND_SYNCHRONIZATION) {
    keep_wait(*static_cast<const CUpti_ActivitySynchronization*>(record), into);
  }
}

void lend_buffer(std::uint8_t** buffer, std::size_t* size, std::size_t* most_records) {
  *buffer = static_cast<std::uint8_t*>(std::calloc(buffer_bytes, 1));
  *size = *buffer != nullptr ? buffer_bytes : 0;
  *most_records = 0;
  if (records().buffers_lent++ == 0 && records().listener != nullptr)
    records().listener->on_first_record();
}

void read_buffer(CUcontext context, std::uint32_t stream, std::uint8_t* buffer,
                 std::size_t /*size*/, std::size_t used) {
  const std::lock_guard<std::mutex> turn(records().lock);
  const auto next = GPUSWEEP_CUPTI(cuptiActivityGetNextRecord);
  tracer::listener* const listener = records().listener;
  for (CUpti_Activity* record = nullptr;
       used > 0 && next(buffer, used, &record) == CUPTI_SUCCESS;) {
    if (listener == nullptr || !listener->takes(record)) keep(record->kind, record, records());
  }
  std::size_t dropped = 0;
  GPUSWEEP_CUPTI(cuptiActivityGetNumDroppedRecords)(context, stream, &dropped);
  if (dropped > 0) records().has_lost_some = true;
  std::free(buffer);
  ++records().buffers_returned;
  if (listener == nullptr) return;
  for (const trace_event& each : records().all) listener->on_event(each);
  records().all.clear();
}

// Gives whether all records came.
bool flush_into(std::vector<trace_event>& all) {
  const bool flushed = GPUSWEEP_CUPTI(cuptiActivityFlushAll)(0) == CUPTI_SUCCESS;
  const std::lock_guard<std::mutex> turn(records().lock);
  all.swap(records().all);
  const bool whole = flushed && !records().has_lost_some;
  records().has_lost_some = false;
  return whole;
}

void require_cupti() {
  std::uint32_t version = 0;
  if (cupti_library().has("cuptiGetVersion")) GPUSWEEP_CUPTI(cuptiGetVersion)(&version);
  if (version < 10) throw unsupported("the target has no CUPTI of CUDA 9 or later");
}

}  // namespace

tracer::tracer(extent what) {
  require_cupti();
  const auto disable_kind = GPUSWEEP_CUPTI(cuptiActivityDisable);
  static const CUptiResult registered =
      GPUSWEEP_CUPTI(cuptiActivityRegisterCallbacks)(lend_buffer, read_buffer);
  check_cupti(registered);
  std::vector<trace_event> stale;
  flush_into(stale);

  std::vector<CUpti_ActivityKind> kinds = {what == extent::serial_kernels
                                               ? CUPTI_ACTIVITY_KIND_KERNEL
                                               : CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL};
  if (what == extent::with_copies_and_waits)
    kinds.insert(kinds.end(), {CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_SYNCHRONIZATION});
  if (what == extent::everything) {
    kinds.insert(kinds.end(), {CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_MEMSET,
                               CUPTI_ACTIVITY_KIND_RUNTIME, CUPTI_ACTIVITY_KIND_DRIVER});
  }
  for (const CUpti_ActivityKind kind : kinds) {
    check_cupti(GPUSWEEP_CUPTI(cuptiActivityEnable)(kind));
    enabled_.emplace_back(this, [=](tracer* /*self*/) { disable_kind(kind); });
  }
}

std::int64_t tracer::now() {
  static const auto read = GPUSWEEP_CUPTI(cuptiGetTimestamp);
  std::uint64_t time = 0;
  read(&time);
  return static_cast<std::int64_t>(time);
}

std::vector<trace_event> tracer::take() {
  std::vector<trace_event> all;
  if (!flush_into(all)) throw unsupported("CUPTI lost some of its records");
  std::sort(all.begin(), all.end(), [](const trace_event& a, const trace_event& b) {
    return a.start_ns != b.start_ns ? a.start_ns < b.start_ns : a.end_ns > b.end_ns;
  });
  return all;
}

std::string tracer::library_path() {
  require_cupti();
  return cupti_library().path_of("cuptiGetVersion");
}

void tracer::stream_to(listener& chosen) {
  records().listener = &chosen;
}

void tracer::flush_stream() {
  GPUSWEEP_CUPTI(cuptiActivityFlushAll)(0);
}

void tracer::end_stream() {
  const std::size_t returned = records().buffers_returned;
  const bool is_owed_some = records().buffers_lent > returned;
  check_cupti(GPUSWEEP_CUPTI(cuptiActivityFlushAll)(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED));
  const std::lock_guard<std::mutex> turn(records().lock);
  records().listener = nullptr;
  // CUPTI gives its buffers to whoever registered last.
  if (is_owed_some && records().buffers_returned == returned)
    throw unsupported("the program uses CUPTI itself, as a profiler does, and took the records");
  if (records().has_lost_some)
    throw unsupported(
        "CUPTI lost some of its records, or the program exited before its kernels ended");
}
#else
std::string tracer::library_path() {
  throw unsupported(
      "the plugin was built without cupti.h of CUDA 9 or later; install CUPTI, and build it again");
}
tracer::tracer(extent /*what*/) {
  library_path();
}
void tracer::stream_to(listener& /*chosen*/) {}
void tracer::flush_stream() {}
void tracer::end_stream() {}
std::int64_t tracer::now() {
  return 0;
}
std::vector<trace_event> tracer::take() {
  return {};
}
#endif

}  // namespace sdk
}  // namespace gpusweep
