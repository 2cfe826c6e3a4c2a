#include "what_if/managed.hpp"

#include <cstring>
#include <map>
#include <mutex>
#include <vector>

#include "what_if/report.hpp"
#include "what_if/results.hpp"

namespace gpusweep {
namespace what_if {
namespace {

struct managed_buffer {
  std::size_t bytes;
  handle context;
  bool is_mapped;
  std::uint64_t moved_after;  // so many waits
};
using buffers_by_start = std::map<address, managed_buffer>;

struct managed_buffers {
  std::mutex lock;
  buffers_by_start all;
  std::atomic<bool> has_had_any{false};
  std::atomic<bool> are_counted{false};
  std::atomic<std::uint64_t> waits{1};

  buffers_by_start copy() {
    const std::lock_guard<std::mutex> turn(lock);
    return all;
  }

  buffers_by_start::iterator holder_of(address within) {
    auto found = all.upper_bound(within);
    if (found == all.begin()) return all.end();
    --found;
    return within - found->first < found->second.bytes ? found : all.end();
  }
};

void count_among_results(const buffers_by_start::value_type& buffer) {
  if (report().checks == 0 || lasting<managed_buffers>().are_counted) return;
  if (context_scope(buffer.second.context).drain()) {
    add_result(row_at(buffer.first, buffer.second.bytes));
  } else {
    add_to(report().unread_pieces);
  }
}

// The runtime launches a CUkernel, and other callers a CUfunction.
bool find_size(handle function, std::size_t index, std::size_t* size) {
  std::size_t offset = 0;
  return GPUSWEEP_DRIVER(cuKernelGetParamInfo)(function, index, &offset, size) == success ||
         GPUSWEEP_DRIVER(cuFuncGetParamInfo)(function, index, &offset, size) == success;
}

std::vector<address> words_in(handle function, void** arguments) {
  std::vector<address> words;
  std::size_t size = 0;
  for (std::size_t i = 0; find_size(function, i, &size); ++i) {
    const std::size_t count = size / sizeof(address);
    if (count == 0) continue;
    words.resize(words.size() + count);
    std::memcpy(&words[words.size() - count], arguments[i], count * sizeof(address));
  }
  return words;
}

}  // namespace

bool allocate_mapped(address* made, std::size_t bytes) {
  const unsigned portable_and_mapped = 3;
  address on_host = 0;
  address on_device = 0;
  if (GPUSWEEP_DRIVER(cuMemHostAlloc)(&on_host, bytes, portable_and_mapped) != success)
    return false;
  GPUSWEEP_DRIVER(cuMemHostGetDevicePointer_v2)(&on_device, on_host, 0U);
  if (on_host == 0 || on_device != on_host) {
    GPUSWEEP_DRIVER(cuMemFreeHost)(on_host);
    return false;
  }
  *made = on_host;
  add_to(report().applied);
  return true;
}

void add_managed(address start, std::size_t bytes, bool is_mapped) {
  auto& buffers = lasting<managed_buffers>();
  const handle context = current_context();
  const std::lock_guard<std::mutex> turn(buffers.lock);
  buffers.all[start] = {bytes, context, is_mapped, 0};
  buffers.has_had_any = true;
}

bool end_managed(address start) {
  auto& buffers = lasting<managed_buffers>();
  std::unique_lock<std::mutex> turn(buffers.lock);
  const auto found = buffers.all.find(start);
  if (found == buffers.all.end()) return false;
  const buffers_by_start::value_type ended = *found;
  buffers.all.erase(found);
  turn.unlock();
  count_among_results(ended);
  return ended.second.is_mapped;
}

void count_all_managed(bool is_last) {
  for (const auto& each : lasting<managed_buffers>().copy()) count_among_results(each);
  if (is_last) lasting<managed_buffers>().are_counted = true;
}

void forget_lost_managed() {
  auto& buffers = lasting<managed_buffers>();
  for (const auto& each : buffers.copy()) {
    if (memory_type_at(each.first) != memory_type::unknown) continue;
    const std::lock_guard<std::mutex> turn(buffers.lock);
    buffers.all.erase(each.first);
  }
}

bool is_mapped_instead(address within) {
  if (!is_in_force(change::zero_copy)) return false;
  auto& buffers = lasting<managed_buffers>();
  const std::lock_guard<std::mutex> turn(buffers.lock);
  const auto found = buffers.holder_of(within);
  return found != buffers.all.end() && found->second.is_mapped;
}

void note_wait() {
  if (is_in_force(change::prefetched)) ++lasting<managed_buffers>().waits;
}

void prefetch_arguments(handle function, void** arguments, handle stream) {
  auto& buffers = lasting<managed_buffers>();
  if (!buffers.has_had_any || arguments == nullptr) return;
  for (const address word : words_in(function, arguments)) {
    std::unique_lock<std::mutex> turn(buffers.lock);
    const auto found = buffers.holder_of(word);
    if (found == buffers.all.end() || found->second.moved_after == buffers.waits) continue;
    found->second.moved_after = buffers.waits;
    const address start = found->first;
    const std::size_t bytes = found->second.bytes;
    turn.unlock();
    int device = 0;
    if (!is_capturing(stream) && GPUSWEEP_DRIVER(cuCtxGetDevice)(&device) == success &&
        GPUSWEEP_DRIVER(cuMemPrefetchAsync)(start, bytes, device, stream) == success)
      add_to(report().applied);
  }
}

}  // namespace what_if
}  // namespace gpusweep
