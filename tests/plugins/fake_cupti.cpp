// A stand-in for CUPTI's activity API, with a clock that moves only when it is told to.
#include <cupti.h>
#include <cstdint>
#include <cstring>
#include <vector>

namespace {

constexpr std::size_t record_bytes = 512;

struct state {
  std::uint64_t now = 1'000'000;
  unsigned enabled = 0;
  std::vector<std::uint8_t> pending;
  CUpti_BuffersCallbackRequestFunc lend = nullptr;
  CUpti_BuffersCallbackCompleteFunc give_back = nullptr;
};

state& fake() {
  static state all;
  return all;
}

template <class Record>
int add(Record record, CUpti_ActivityKind kind, std::uint64_t start, std::uint64_t end) {
  static_assert(sizeof(record) <= record_bytes);
  if ((fake().enabled >> kind & 1U) == 0) return 0;
  record.kind = kind;
  record.start = start;
  record.end = end;
  fake().pending.resize(fake().pending.size() + record_bytes);
  std::memcpy(&fake().pending[fake().pending.size() - record_bytes], &record, sizeof(record));
  return 0;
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

CUptiResult cuptiGetVersion(std::uint32_t* version) {
  *version = CUPTI_API_VERSION;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetTimestamp(std::uint64_t* time) {
  *time = fake().now;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain domain, std::uint32_t /*function*/,
                                 const char** name) {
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
  fake().enabled |= 1U << kind;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityDisable(CUpti_ActivityKind kind) {
  fake().enabled &= ~(1U << kind);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityFlushAll(std::uint32_t /*flags*/) {
  if (fake().pending.empty()) return CUPTI_SUCCESS;
  std::uint8_t* buffer = nullptr;
  std::size_t size = 0;
  std::size_t most = 0;
  fake().lend(&buffer, &size, &most);
  std::memcpy(buffer, fake().pending.data(), fake().pending.size());
  fake().give_back(nullptr, 0, buffer, size, fake().pending.size());
  fake().pending.clear();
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
