// A stand-in for CUPTI's activity and callback APIs. Its clock moves only when it is told to,
// unless a stand-in for the driver feeds it.
#include "fake_cupti.hpp"

#include <cupti.h>
#include <algorithm>
#include <array>
#include <chrono>
#include <cstring>
#include <mutex>
#include <set>
#include <string_view>
#include <vector>

namespace {

constexpr std::size_t record_bytes = 512;

constexpr std::array function_names{"",
                                    "cuStreamCreate",
                                    "cuMemAlloc_v2",
                                    "cuMemAllocManaged",
                                    "cuMemHostAlloc",
                                    "cuMemFree_v2",
                                    "cuMemcpyHtoDAsync_v2",
                                    "cuMemcpyDtoHAsync_v2",
                                    "cuMemcpyDtoH_v2",
                                    "cuLaunchKernel",
                                    "cuEventRecord",
                                    "cuStreamSynchronize",
                                    "cuCtxSynchronize",
                                    "cudaMalloc_v3020",
                                    "cudaLaunchKernel_v7000"};

CUpti_CallbackDomain domain_of(std::string_view function) {
  return function.starts_with("cuda") ? CUPTI_CB_DOMAIN_RUNTIME_API : CUPTI_CB_DOMAIN_DRIVER_API;
}

struct open_call {
  CUpti_ActivityAPI record;
  const char* kernel;
};

struct state {
  std::uint64_t now = 1'000'000;
  bool has_real_clock = false;
  std::uint64_t enabled = 0;
  std::mutex lock;  // of what is pending
  CUpti_CallbackFunc hear = nullptr;
  std::set<std::pair<CUpti_CallbackDomain, CUpti_CallbackId>> heard;
  std::vector<open_call> calls;
  std::uint32_t request = 0;
  std::vector<std::uint8_t> pending;
  CUpti_BuffersCallbackRequestFunc lend = nullptr;
  CUpti_BuffersCallbackCompleteFunc give_back = nullptr;
};

state& fake() {
  static auto* const all = new state;
  return *all;
}

std::uint64_t now() {
  if (!fake().has_real_clock) return fake().now;
  return static_cast<std::uint64_t>(std::chrono::system_clock::now().time_since_epoch() /
                                    std::chrono::nanoseconds(1));
}

template <class Record>
int add(Record record, CUpti_ActivityKind kind) {
  static_assert(sizeof(record) <= record_bytes);
  if ((fake().enabled >> kind & 1U) == 0) return 0;
  record.kind = kind;
  const std::scoped_lock turn(fake().lock);
  fake().pending.resize(fake().pending.size() + record_bytes);
  std::memcpy(&fake().pending[fake().pending.size() - record_bytes], &record, sizeof(record));
  return 0;
}

template <class Record, class Time>
int add(Record record, CUpti_ActivityKind kind, Time start, Time end) {
  record.start = static_cast<std::uint64_t>(start);
  record.end = static_cast<std::uint64_t>(end);
  return add(record, kind);
}

template <class Record>
Record in_stream(std::uint32_t stream) {
  Record record{};
  record.contextId = 1;
  record.streamId = stream;
  record.correlationId = fake().request;
  return record;
}

void call_back(CUpti_ApiCallbackSite site) {
  const open_call& call = fake().calls.back();
  const CUpti_CallbackDomain domain = domain_of(function_names.at(call.record.cbid));
  if (!fake().heard.contains({domain, call.record.cbid})) return;
  CUpti_CallbackData data{};
  data.callbackSite = site;
  data.symbolName = call.kernel;
  data.correlationId = call.record.correlationId;
  fake().hear(nullptr, domain, call.record.cbid, &data);
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
extern "C" {

int fake_advance(std::uint64_t nanoseconds) {
  fake().now += nanoseconds;
  return 0;
}

// The name must last until the records are flushed.
int fake_named_kernel(const char* name, std::uint64_t start, std::uint64_t end,
                      std::uint32_t stream) {
  CUpti_ActivityKernel4 record{};
  record.streamId = stream;
  record.name = name;
  return add(record, CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, start, end);
}

int fake_kernel(std::uint64_t start, std::uint64_t end, std::uint32_t stream) {
  return fake_named_kernel("_Z4blurPf", start, end, stream);
}

// As on a device, each block adds to a concurrent record, and nothing to a serial one.
int fake_grid(std::uint64_t nanoseconds, std::int32_t blocks) {
  CUpti_ActivityKernel4 record{};
  record.gridX = blocks;
  record.gridY = record.gridZ = 1;
  const std::uint64_t start = fake().now;
  add(record, CUPTI_ACTIVITY_KIND_KERNEL, start, start + nanoseconds);
  add(record, CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, start,
      start + nanoseconds + static_cast<std::uint64_t>(blocks / 10));
  return fake_advance(2 * nanoseconds);
}

int fake_upload(std::uint64_t start, std::uint64_t end, std::uint64_t bytes) {
  CUpti_ActivityMemcpy record{};
  record.streamId = 7;
  record.copyKind = CUPTI_ACTIVITY_MEMCPY_KIND_HTOD;
  record.bytes = bytes;
  return add(record, CUPTI_ACTIVITY_KIND_MEMCPY, start, end);
}

// With the driver's call that the runtime makes meanwhile.
int fake_call(std::uint64_t start, std::uint64_t end) {
  CUpti_ActivityAPI record{};
  record.threadId = 42;
  add(record, CUPTI_ACTIVITY_KIND_DRIVER, start + 1, end - 1);
  return add(record, CUPTI_ACTIVITY_KIND_RUNTIME, start, end);
}

void fake_use_real_clock() {
  fake().has_real_clock = true;
}

void fake_take_over() {
  fake().give_back = [](CUcontext, std::uint32_t, std::uint8_t*, std::size_t, std::size_t) {};
  std::uint8_t* buffer = nullptr;
  std::size_t size = 0;
  std::size_t most = 0;
  fake().lend(&buffer, &size, &most);
}

void fake_finish_start() {
  if (fake().heard.contains({CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_CU_INIT_FINISHED}))
    fake().hear(nullptr, CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_CU_INIT_FINISHED, nullptr);
}

// As in CUPTI, a call within another has that one's request, and no record.
void fake_enter(const char* function, const char* kernel) {
  CUpti_ActivityAPI record{};
  record.cbid = static_cast<CUpti_CallbackId>(
      std::ranges::find(function_names, std::string_view(function)) - function_names.begin());
  record.threadId = 42;
  record.correlationId = fake().calls.empty() ? ++fake().request : fake().request;
  record.start = now();
  fake().calls.push_back({record, kernel});
  call_back(CUPTI_API_ENTER);
}

void fake_leave() {
  call_back(CUPTI_API_EXIT);
  const CUpti_ActivityAPI record = fake().calls.back().record;
  fake().calls.pop_back();
  const bool is_runtimes = domain_of(function_names.at(record.cbid)) == CUPTI_CB_DOMAIN_RUNTIME_API;
  if (!fake().calls.empty()) return;
  add(record, is_runtimes ? CUPTI_ACTIVITY_KIND_RUNTIME : CUPTI_ACTIVITY_KIND_DRIVER,
      std::uint64_t{record.start}, now());
}

void fake_new_stream(std::uint32_t id, std::uint32_t flag) {
  auto record = in_stream<CUpti_ActivityStream>(id);
  record.flag = static_cast<CUpti_ActivityStreamFlag>(flag);
  add(record, CUPTI_ACTIVITY_KIND_STREAM);
}

void fake_launch(const char* name, std::int64_t start, std::int64_t end, std::uint32_t stream,
                 unsigned blocks, unsigned threads) {
  auto record = in_stream<CUpti_ActivityKernel4>(stream);
  record.name = name;
  record.gridX = static_cast<std::int32_t>(blocks);
  record.blockX = static_cast<std::int32_t>(threads);
  record.gridY = record.gridZ = record.blockY = record.blockZ = 1;
  add(record, CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, start, end);
}

void fake_copy(std::int64_t start, std::int64_t end, std::uint32_t stream, std::size_t bytes,
               bool is_up, bool is_pageable) {
  auto record = in_stream<CUpti_ActivityMemcpy>(stream);
  record.bytes = bytes;
  record.copyKind = is_up ? CUPTI_ACTIVITY_MEMCPY_KIND_HTOD : CUPTI_ACTIVITY_MEMCPY_KIND_DTOH;
  record.srcKind = record.dstKind = CUPTI_ACTIVITY_MEMORY_KIND_DEVICE;
  (is_up ? record.srcKind : record.dstKind) =
      is_pageable ? CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE : CUPTI_ACTIVITY_MEMORY_KIND_PINNED;
  add(record, CUPTI_ACTIVITY_KIND_MEMCPY, start, end);
}

void fake_page_faults(std::int64_t start, std::int64_t end, std::size_t bytes) {
  CUpti_ActivityUnifiedMemoryCounter2 record{};
  record.counterKind = CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_HTOD;
  record.flags = CUPTI_ACTIVITY_UNIFIED_MEMORY_MIGRATION_CAUSE_COHERENCE;
  record.value = bytes;
  add(record, CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER, start, end);
}

void fake_event_mark(std::uint32_t stream, std::uint32_t event) {
  auto record = in_stream<CUpti_ActivityCudaEvent>(stream);
  record.eventId = event;
  add(record, CUPTI_ACTIVITY_KIND_CUDA_EVENT);
}

void fake_wait(std::uint32_t stream, std::uint32_t type) {
  auto record = in_stream<CUpti_ActivitySynchronization>(stream);
  record.type = static_cast<CUpti_ActivitySynchronizationType>(type);
  add(record, CUPTI_ACTIVITY_KIND_SYNCHRONIZATION, std::uint64_t{fake().calls.back().record.start},
      now());
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle* made, CUpti_CallbackFunc hear, void* /*own*/) {
  fake().hear = hear;
  *made = reinterpret_cast<CUpti_SubscriberHandle>(&fake());
  return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableCallback(std::uint32_t /*enable*/, CUpti_SubscriberHandle /*subscriber*/,
                                CUpti_CallbackDomain domain, CUpti_CallbackId function) {
  fake().heard.emplace(domain, function);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityConfigureUnifiedMemoryCounter(
    CUpti_ActivityUnifiedMemoryCounterConfig* /*counters*/, std::uint32_t /*count*/) {
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetVersion(std::uint32_t* version) {
  *version = CUPTI_API_VERSION;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetTimestamp(std::uint64_t* time) {
  *time = now();
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain domain, std::uint32_t function,
                                 const char** name) {
  if (function > 0) {
    if (function >= function_names.size() || domain_of(function_names.at(function)) != domain)
      return CUPTI_ERROR_INVALID_PARAMETER;
    *name = function_names.at(function);
    return CUPTI_SUCCESS;
  }
  *name = domain == CUPTI_CB_DOMAIN_RUNTIME_API ? "cudaLaunchKernel_v7000" : "cuLaunchKernel";
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc lend,
                                           CUpti_BuffersCallbackCompleteFunc give_back) {
  fake().lend = lend;
  fake().give_back = give_back;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind) {
  fake().enabled |= std::uint64_t{1} << kind;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityDisable(CUpti_ActivityKind kind) {
  fake().enabled &= ~(std::uint64_t{1} << kind);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityFlushAll(std::uint32_t /*flags*/) {
  std::vector<std::uint8_t> records;
  {
    const std::scoped_lock turn(fake().lock);
    records.swap(fake().pending);
  }
  for (std::size_t at = 0; at < records.size();) {
    std::uint8_t* buffer = nullptr;
    std::size_t size = 0;
    std::size_t most = 0;
    fake().lend(&buffer, &size, &most);
    const std::size_t used = std::min(size, records.size() - at);
    std::memcpy(buffer, &records[at], used);
    fake().give_back(nullptr, 0, buffer, size, used);
    at += used;
  }
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNextRecord(std::uint8_t* buffer, std::size_t used,
                                       CUpti_Activity** record) {
  std::uint8_t* next =
      *record == nullptr ? buffer : reinterpret_cast<std::uint8_t*>(*record) + record_bytes;
  *record = reinterpret_cast<CUpti_Activity*>(next);
  return next < buffer + used ? CUPTI_SUCCESS : CUPTI_ERROR_MAX_LIMIT_REACHED;
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext /*context*/, std::uint32_t /*stream*/,
                                              std::size_t* dropped) {
  *dropped = 0;
  return CUPTI_SUCCESS;
}
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
