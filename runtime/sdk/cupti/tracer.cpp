#include "sdk/trace/tracer.hpp"

#include <cxxabi.h>
#include <algorithm>
#include <cstdlib>
#include <mutex>

#include "sdk/failure.hpp"
#include "sdk/toolkit.hpp"
#include "sdk/trace/cupti_records.hpp"

namespace gpusweep {
namespace sdk {
namespace {

const std::size_t buffer_bytes = std::size_t(1) << 20U;

// CUPTI hands buffers back on a thread of its own.
struct collected {
  std::mutex lock;
  std::vector<activity> all;
  bool has_lost_some = false;
};

collected& records() {
  static collected state;
  return state;
}

const toolkit_library& library() {
  static const toolkit_library loaded("cupti", "GPUSWEEP_CUPTI");
  return loaded;
}

void check_cupti(int result) {
  if (result == 0) return;
  const char* name = nullptr;
  library().call("cuptiGetResultString", result, &name);
  throw unsupported(concat("CUPTI answers ", name != nullptr ? name : concat(result)));
}

std::string demangled(const char* name) {
  if (name == nullptr) return "kernel";
  char* readable = abi::__cxa_demangle(name, nullptr, nullptr, nullptr);
  std::string text = readable != nullptr ? readable : name;
  std::free(readable);
  return text;
}

activity of_copy(const cupti::copy_record& record) {
  const char* what = record.direction == cupti::host_to_device ? "copy to the device" : "copy";
  if (record.direction == cupti::device_to_host) what = "copy to the host";
  if (record.kind == cupti::memset_kind) what = "memset";
  return {activity_kind::copy, record.start, record.end, record.stream,
          concat(what, ", ", record.bytes, " bytes")};
}

activity of_call(const cupti::call_record& record) {
  const bool is_runtime = record.kind == cupti::runtime_kind;
  const char* name = nullptr;
  library().call("cuptiGetCallbackName", is_runtime ? cupti::runtime_domain : cupti::driver_domain,
                 record.function, &name);
  const std::string text = name != nullptr ? name : "call";
  return {is_runtime ? activity_kind::runtime_call : activity_kind::driver_call, record.start,
          record.end, record.thread, text.substr(0, text.find("_v"))};
}

void keep(const void* record, collected& into) {
  const int kind = *static_cast<const int*>(record);
  if (kind == cupti::concurrent_kernel_kind) {
    const auto& kernel = *static_cast<const cupti::kernel_record*>(record);
    // Zeros mean that the device had no room for the timestamps.
    if (kernel.start == 0 || kernel.end < kernel.start) into.has_lost_some = true;
    into.all.push_back(
        {activity_kind::kernel, kernel.start, kernel.end, kernel.stream, demangled(kernel.name)});
  } else if (kind == cupti::memcpy_kind || kind == cupti::memset_kind) {
    into.all.push_back(of_copy(*static_cast<const cupti::copy_record*>(record)));
  } else if (kind == cupti::runtime_kind || kind == cupti::driver_kind) {
    into.all.push_back(of_call(*static_cast<const cupti::call_record*>(record)));
  }
}

void lend_buffer(std::uint8_t** buffer, std::size_t* size, std::size_t* most_records) {
  *buffer = static_cast<std::uint8_t*>(std::calloc(buffer_bytes, 1));
  *size = *buffer != nullptr ? buffer_bytes : 0;
  *most_records = 0;
}

void read_buffer(void* context, std::uint32_t stream, std::uint8_t* buffer, std::size_t /*size*/,
                 std::size_t used) {
  const std::lock_guard<std::mutex> turn(records().lock);
  const auto next =
      library().function<std::uint8_t*, std::size_t, void**>("cuptiActivityGetNextRecord");
  for (void* record = nullptr; used > 0 && next(buffer, used, &record) == 0;)
    keep(record, records());
  std::size_t dropped = 0;
  library().call("cuptiActivityGetNumDroppedRecords", context, stream, &dropped);
  if (dropped > 0) records().has_lost_some = true;
  std::free(buffer);
}

// Gives whether all records came.
bool flush_into(std::vector<activity>& all) {
  const bool flushed = library().call("cuptiActivityFlushAll", std::uint32_t(0)) == 0;
  const std::lock_guard<std::mutex> turn(records().lock);
  all.swap(records().all);
  const bool whole = flushed && !records().has_lost_some;
  records().has_lost_some = false;
  return whole;
}

void require_cupti() {
  std::uint32_t version = 0;
  if (library().has("cuptiGetVersion")) library().call("cuptiGetVersion", &version);
  if (version < cupti::oldest_version)
    throw unsupported("the target has no CUPTI of CUDA 9 or later");
}

}  // namespace

tracer::tracer(extent what) {
  require_cupti();
  library().find("cuptiActivityDisable", disable_kind_);
  static const int registered =
      library().call("cuptiActivityRegisterCallbacks", &lend_buffer, &read_buffer);
  check_cupti(registered);
  std::vector<activity> stale;
  flush_into(stale);

  // The other kind of kernel record would make the kernels run one by one.
  std::vector<int> kinds = {cupti::concurrent_kernel_kind};
  if (what == extent::everything) {
    kinds.insert(kinds.end(),
                 {cupti::memcpy_kind, cupti::memset_kind, cupti::runtime_kind, cupti::driver_kind});
  }
  for (const int kind : kinds) {
    const int result = library().call("cuptiActivityEnable", kind);
    if (result != 0) disable();
    check_cupti(result);
    enabled_.push_back(kind);
  }
}

tracer::~tracer() {
  disable();
}

void tracer::disable() const {
  for (const int kind : enabled_) disable_kind_(kind);
}

std::uint64_t tracer::now() {
  static const auto read = library().function<std::uint64_t*>("cuptiGetTimestamp");
  std::uint64_t time = 0;
  read(&time);
  return time;
}

std::vector<activity> tracer::take() {
  std::vector<activity> all;
  if (!flush_into(all)) throw unsupported("CUPTI lost some of its records");
  std::sort(all.begin(), all.end(),
            [](const activity& a, const activity& b) { return a.start < b.start; });
  return all;
}

}  // namespace sdk
}  // namespace gpusweep
