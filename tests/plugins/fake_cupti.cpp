// A stand-in for CUPTI's activity API, with a clock that moves only when it is told to.
#include <cstring>
#include <vector>

#include "sdk/trace/cupti_records.hpp"

namespace {

namespace cupti = gpusweep::sdk::cupti;

constexpr std::size_t record_bytes = 256;

struct state {
  std::uint64_t now = 1'000'000;
  unsigned enabled = 0;
  std::vector<std::uint8_t> pending;
  void (*lend)(std::uint8_t**, std::size_t*, std::size_t*) = nullptr;
  void (*give_back)(void*, std::uint32_t, std::uint8_t*, std::size_t, std::size_t) = nullptr;
};

state& fake() {
  static state all;
  return all;
}

template <class Record>
int add(const Record& record) {
  if ((fake().enabled >> record.kind & 1U) == 0) return 0;
  fake().pending.resize(fake().pending.size() + record_bytes);
  std::memcpy(&fake().pending[fake().pending.size() - record_bytes], &record, sizeof(record));
  return 0;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

int fake_advance(std::uint64_t nanoseconds) {
  fake().now += nanoseconds;
  return 0;
}

int fake_kernel(std::uint64_t start, std::uint64_t end, std::uint32_t stream) {
  return add(cupti::kernel_record{
      cupti::concurrent_kernel_kind, {}, start, end, {}, stream, {}, "_Z4blurPf"});
}

// With the driver's call that the runtime makes meanwhile.
int fake_call(std::uint64_t start, std::uint64_t end) {
  add(cupti::call_record{cupti::driver_kind, 0, start + 1, end - 1, 1, 42});
  return add(cupti::call_record{cupti::runtime_kind, 0, start, end, 1, 42});
}

int cuptiGetVersion(std::uint32_t* version) {
  *version = cupti::oldest_version;
  return 0;
}

int cuptiGetTimestamp(std::uint64_t* time) {
  *time = fake().now;
  return 0;
}

int cuptiGetCallbackName(int domain, std::uint32_t /*function*/, const char** name) {
  *name = domain == cupti::runtime_domain ? "cudaLaunchKernel_v7000" : "cuLaunchKernel";
  return 0;
}

int cuptiActivityRegisterCallbacks(decltype(state::lend) lend,
                                   decltype(state::give_back) give_back) {
  fake().lend = lend;
  fake().give_back = give_back;
  return 0;
}

int cuptiActivityEnable(int kind) {
  fake().enabled |= 1U << kind;
  return 0;
}

int cuptiActivityDisable(int kind) {
  fake().enabled &= ~(1U << kind);
  return 0;
}

int cuptiActivityFlushAll(std::uint32_t /*flags*/) {
  if (fake().pending.empty()) return 0;
  std::uint8_t* buffer = nullptr;
  std::size_t size = 0;
  std::size_t most = 0;
  fake().lend(&buffer, &size, &most);
  std::memcpy(buffer, fake().pending.data(), fake().pending.size());
  fake().give_back(nullptr, 0, buffer, size, fake().pending.size());
  fake().pending.clear();
  return 0;
}

int cuptiActivityGetNextRecord(std::uint8_t* buffer, std::size_t used, void** record) {
  std::uint8_t* next =
      *record == nullptr ? buffer : static_cast<std::uint8_t*>(*record) + record_bytes;
  *record = next;
  return next < buffer + used ? 0 : 12;
}

int cuptiActivityGetNumDroppedRecords(void* /*context*/, std::uint32_t /*stream*/,
                                      std::size_t* dropped) {
  *dropped = 0;
  return 0;
}
}
// NOLINTEND(readability-identifier-naming)
