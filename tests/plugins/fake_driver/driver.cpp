// A stand-in for libcuda.so.1, for programs of one thread. Its calls take real time, by the rules
// of streams and of each kind of memory, and it tells the stand-in for CUPTI of them. Work has its
// effect only once something waits for it, so a missing wait always shows.
#include "driver.hpp"

#include <dlfcn.h>
#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <functional>
#include <map>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "../fake_cupti.hpp"

struct fake_stream {
  std::uint32_t id;
  bool is_blocking;
  std::int64_t free_at_ns;
  std::vector<std::function<void()>> effects;
};

namespace {

constexpr int invalid_value = 1;
constexpr std::int64_t millisecond = 1'000'000;

enum class memory : std::uint8_t { device, managed, pinned, registered };

struct block {
  std::size_t bytes;
  memory kind;
  bool is_on_device = false;
};

struct driver_state {
  std::deque<fake_stream> streams{{7, true, 0, {}}};  // the default one first
  std::map<const char*, block> blocks;
  void* cupti = nullptr;
};

driver_state& state() {
  static auto* const all = new driver_state;
  return *all;
}

std::int64_t now_ns() {
  return std::chrono::system_clock::now().time_since_epoch() / std::chrono::nanoseconds(1);
}

void sleep_until(std::int64_t time_ns) {
  std::this_thread::sleep_for(std::chrono::nanoseconds(time_ns - now_ns()));
}

// Calls that function of the stand-in for CUPTI, if the program is traced.
template <class... Parameters>
struct cupti_function {
  const char* name;

  void operator()(Parameters... arguments) const {
    if (state().cupti == nullptr) return;
    reinterpret_cast<void (*)(Parameters...)>(dlsym(state().cupti, name))(arguments...);
  }
};

template <class... Parameters>
cupti_function<Parameters...> cupti_function_like(void (*)(Parameters...));

#define CUPTI(name)                     \
  decltype(cupti_function_like(name)) { \
    #name                               \
  }

class traced_call {
 public:
  explicit traced_call(const char* function, const char* kernel = nullptr) {
    CUPTI(fake_enter)(function, kernel);
  }
  traced_call(const traced_call&) = delete;
  traced_call& operator=(const traced_call&) = delete;
  ~traced_call() { CUPTI(fake_leave)(); }
};

std::pair<const char* const, block>* block_at(const void* within) {
  auto found = state().blocks.upper_bound(static_cast<const char*>(within));
  if (found == state().blocks.begin()) return nullptr;
  --found;
  return static_cast<const char*>(within) < found->first + found->second.bytes ? &*found : nullptr;
}

// The per-thread default stream is taken for the default one.
fake_stream& stream_of(fake_stream* given) {
  return reinterpret_cast<std::uintptr_t>(given) <= 2 ? state().streams.front() : *given;
}

void take_effect(fake_stream& stream) {
  for (const auto& each : std::exchange(stream.effects, {})) each();
}

// Gives when the work starts.
std::int64_t enqueue(fake_stream& stream, std::int64_t length_ns, std::function<void()> effect) {
  fake_stream& legacy = state().streams.front();
  std::int64_t start_ns = std::max(now_ns(), stream.free_at_ns);
  for (fake_stream& other : state().streams) {
    if (&other == &stream ||
        !(&stream == &legacy ? other.is_blocking : &other == &legacy && stream.is_blocking))
      continue;
    start_ns = std::max(start_ns, other.free_at_ns);
    take_effect(other);
  }
  stream.free_at_ns = start_ns + length_ns;
  stream.effects.push_back(std::move(effect));
  return start_ns;
}

void await(fake_stream& stream) {
  sleep_until(stream.free_at_ns);
  take_effect(stream);
  for (auto& [start, each] : state().blocks) each.is_on_device = false;  // the host may touch it
}

int allocate(void** made, std::size_t bytes, memory kind) {
  sleep_until(now_ns() + 5 * millisecond);
  *made = std::calloc(bytes, 1);
  state().blocks[static_cast<const char*>(*made)] = {bytes, kind};
  return 0;
}

int release(void* freed, bool is_pinned) {
  const auto found = state().blocks.find(static_cast<const char*>(freed));
  if (found == state().blocks.end() || (found->second.kind == memory::pinned) != is_pinned)
    return invalid_value;
  std::ranges::for_each(state().streams, await);
  state().blocks.erase(found);
  std::free(freed);
  return 0;
}

int copy(void* to, const void* from, std::size_t bytes, fake_stream& stream, bool is_up) {
  const char* const host = static_cast<const char*>(is_up ? from : to);
  if (block_at(host) != block_at(host + bytes - 1)) return invalid_value;
  const bool is_pageable = block_at(host) == nullptr;
  const std::int64_t length_ns = static_cast<std::int64_t>(bytes) * (is_pageable ? 40 : 1);
  const std::int64_t start_ns = enqueue(stream, length_ns, [=] { std::memcpy(to, from, bytes); });
  CUPTI(fake_copy)(start_ns, start_ns + length_ns, stream.id, bytes, is_up, is_pageable);
  if (is_pageable) await(stream);
  return 0;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming,misc-use-internal-linkage,concurrency-mt-unsafe)
extern "C" {

int cuInit(unsigned /*flags*/) {
  const char* const injection = std::getenv("CUDA_INJECTION64_PATH");
  void* const library = injection != nullptr ? dlopen(injection, RTLD_NOW) : nullptr;
  if (library == nullptr) return 0;
  state().cupti = dlopen(std::getenv("GPUSWEEP_CUPTI"), RTLD_NOW);
  CUPTI(fake_use_real_clock)();
  reinterpret_cast<int (*)()>(dlsym(library, "InitializeInjection"))();
  CUPTI(fake_finish_start)();
  CUPTI(fake_new_stream)(7, 3);
  return 0;
}

// As the real one, it refuses a version from before a function came, and knows of later ones.
int cuGetProcAddress_v2(const char* name, void** given, int version, std::uint64_t flags,
                        int* /*status*/) {
  static void* const self = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
  const std::string base = name;
  if (base == "cuGetProcAddress" && version >= 12000) {
    *given = reinterpret_cast<void*>(&cuGetProcAddress_v2);
  } else if (base == "cuMemAlloc" && version >= 99000) {
    *given = reinterpret_cast<void*>(
        +[](void** made, std::size_t bytes) { return allocate(made, bytes, memory::device); });
  } else {
    const auto find = [&](const std::string& symbol) {
      return dlvsym(self, symbol.c_str(), "FAKE");
    };
    *given = flags == 2 ? find(base + "_v2_ptsz") : nullptr;
    if (*given == nullptr && base != "cuGetProcAddress") *given = find(base + "_v2");
    if (*given == nullptr) *given = find(base);
  }
  return *given != nullptr ? 0 : 500;
}

int cuGetProcAddress(const char* name, void** given, int version, std::uint64_t flags) {
  return cuGetProcAddress_v2(name, given, version, flags, nullptr);
}

int cuStreamCreate(fake_stream** made, unsigned flags) {
  const traced_call call("cuStreamCreate");
  const auto id = static_cast<std::uint32_t>(12 + state().streams.size());
  *made = &state().streams.emplace_back(fake_stream{id, flags == 0, 0, {}});
  CUPTI(fake_new_stream)(id, flags == 0 ? 1 : 2);
  return 0;
}

int cuMemAlloc_v2(void** made, std::size_t bytes) {
  const traced_call call("cuMemAlloc_v2");
  return allocate(made, bytes, memory::device);
}

int cuMemAllocManaged(void** made, std::size_t bytes, unsigned /*flags*/) {
  const traced_call call("cuMemAllocManaged");
  return allocate(made, bytes, memory::managed);
}

int cuMemHostAlloc(void** made, std::size_t bytes, unsigned /*flags*/) {
  const traced_call call("cuMemHostAlloc");
  return allocate(made, bytes, memory::pinned);
}

int cuMemFree_v2(void* freed) {
  const traced_call call("cuMemFree_v2");
  return release(freed, false);
}

int cuMemFreeHost(void* freed) {
  return release(freed, true);
}

int cuMemHostGetDevicePointer_v2(void** given, void* host, unsigned /*flags*/) {
  *given = host;
  return 0;
}

int cuMemHostRegister_v2(const char* start, std::size_t bytes, unsigned /*flags*/) {
  const auto next = state().blocks.lower_bound(start);
  if (block_at(start) != nullptr || (next != state().blocks.end() && next->first < start + bytes))
    return 712;
  state().blocks[start] = {bytes, memory::registered};
  return 0;
}

int cuMemHostUnregister(const char* start) {
  return state().blocks.erase(start) == 1 ? 0 : invalid_value;
}

int fake_registered_ranges() {
  return static_cast<int>(std::ranges::count_if(
      state().blocks, [](const auto& each) { return each.second.kind == memory::registered; }));
}

int cuPointerGetAttribute(int* type, int /*attribute*/, const void* within) {
  const auto* const found = block_at(within);
  if (found != nullptr) *type = found->second.kind <= memory::managed ? 2 : 1;
  return found != nullptr ? 0 : invalid_value;
}

int cuMemcpyHtoDAsync_v2(void* to, const void* from, std::size_t bytes, fake_stream* stream) {
  const traced_call call("cuMemcpyHtoDAsync_v2");
  return copy(to, from, bytes, stream_of(stream), true);
}

int cuMemcpyHtoDAsync_v2_ptsz(void* to, const void* from, std::size_t bytes, fake_stream* stream) {
  return cuMemcpyHtoDAsync_v2(to, from, bytes, stream);
}

int cuMemcpyDtoHAsync_v2(void* to, const void* from, std::size_t bytes, fake_stream* stream) {
  const traced_call call("cuMemcpyDtoHAsync_v2");
  return copy(to, from, bytes, stream_of(stream), false);
}

int cuMemcpyDtoH_v2(void* to, const void* from, std::size_t bytes) {
  const traced_call call("cuMemcpyDtoH_v2");
  const int answer = copy(to, from, bytes, stream_of(nullptr), false);
  await(stream_of(nullptr));
  return answer;
}

// Only to the host.
int cuMemcpy2DUnaligned_v2(const fake_plane_copy* plane) {
  for (std::size_t row = 0; row < plane->rows; ++row) {
    cuMemcpyDtoH_v2(static_cast<char*>(plane->to.host) + row * plane->to.pitch,
                    static_cast<char*>(plane->from.device) + row * plane->from.pitch, plane->width);
  }
  return 0;
}

int cuMemPrefetchAsync(void* start, std::size_t /*bytes*/, int /*device*/,
                       fake_stream* /*stream*/) {
  auto* const found = block_at(start);
  if (found == nullptr || found->second.kind != memory::managed) return invalid_value;
  found->second.is_on_device = true;
  return 0;
}

int cuLaunchKernel(const fake_function* function, unsigned grid_x, unsigned /*grid_y*/,
                   unsigned /*grid_z*/, unsigned block_x, unsigned /*block_y*/,
                   unsigned /*block_z*/, unsigned /*shared*/, fake_stream* stream, void** arguments,
                   void** /*extra*/) {
  const traced_call call("cuLaunchKernel", function->name);
  int* const data = *static_cast<int**>(arguments[0]);
  const long count = *static_cast<long*>(arguments[1]);
  auto* const used = block_at(data);
  const bool faults = used != nullptr && used->second.kind == memory::managed &&
                      !std::exchange(used->second.is_on_device, true);
  const std::int64_t faults_ns = faults ? 10 * millisecond : 0;
  const std::int64_t length_ns = *static_cast<long*>(arguments[2]) * 1000 + faults_ns;
  const std::int64_t start_ns = enqueue(stream_of(stream), length_ns, [=] {
    for (long i = 0; i < count; ++i) ++data[i];
  });
  CUPTI(fake_launch)(function->name, start_ns, start_ns + length_ns, stream_of(stream).id, grid_x,
                     block_x);
  if (faults) CUPTI(fake_page_faults)(start_ns, start_ns + faults_ns, used->second.bytes);
  return 0;
}

int cuFuncGetParamInfo(void* /*function*/, std::size_t index, std::size_t* offset,
                       std::size_t* size) {
  *offset = index * 8;
  *size = 8;
  return index < 3 ? 0 : invalid_value;
}

int cuLaunchHostFunc(fake_stream* stream, void (*function)(void*), void* given) {
  enqueue(stream_of(stream), 0, [=] { function(given); });
  return 0;
}

int cuEventRecord(void* /*event*/, fake_stream* stream) {
  const traced_call call("cuEventRecord");
  enqueue(stream_of(stream), 0, [] {});
  CUPTI(fake_event_mark)(stream_of(stream).id, 1);
  return 0;
}

int cuStreamSynchronize(fake_stream* stream) {
  const traced_call call("cuStreamSynchronize");
  await(stream_of(stream));
  CUPTI(fake_wait)(stream_of(stream).id, 3);
  return 0;
}

int cuCtxSynchronize() {
  const traced_call call("cuCtxSynchronize");
  std::ranges::for_each(state().streams, await);
  CUPTI(fake_wait)(~0U, 4);
  return 0;
}

int cuCtxGetCurrent(void** context) {
  *context = &state();
  return 0;
}

int cuCtxGetDevice(int* device) {
  *device = 0;
  return 0;
}

int cuCtxPushCurrent_v2(void* /*context*/) {
  return 0;
}

int cuCtxPopCurrent_v2(void** /*context*/) {
  return 0;
}

// Somebody else holds it too.
int cuDevicePrimaryCtxRelease(int /*device*/) {
  return 0;
}
}
// NOLINTEND(readability-identifier-naming,misc-use-internal-linkage,concurrency-mt-unsafe)
