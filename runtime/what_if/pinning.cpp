#include "what_if/pinning.hpp"

#include <pthread.h>
#include <algorithm>
#include <map>
#include <mutex>
#include <set>

namespace gpusweep {
namespace what_if {
namespace {

struct pinned_range {
  address end;
  handle context;
};
using ranges_by_start = std::map<address, pinned_range>;

// The driver is never called under the lock, since it frees memory too.
struct pinned_ranges {
  std::mutex lock;
  ranges_by_start all;
  std::set<address> refused;  // as read-only memory is

  ranges_by_start::iterator first_past(address start) {
    auto found = all.upper_bound(start);
    return found != all.begin() && std::prev(found)->second.end > start ? std::prev(found) : found;
  }

  ranges_by_start take(address start, address end) {
    const auto first = first_past(start);
    const auto last = all.lower_bound(end);
    ranges_by_start taken(first, last);
    all.erase(first, last);
    return taken;
  }
};

std::atomic<bool> has_pinned{false};

void unregister(const ranges_by_start& ranges) {
  for (const auto& each : ranges) {
    const context_scope own(each.second.context);
    own.drain();
    GPUSWEEP_DRIVER(cuMemHostUnregister)(each.first);
  }
}

}  // namespace

bool pin(address start, std::size_t bytes, bool is_pageable) {
  const std::size_t most_refusals_kept = 1024;
  const unsigned for_every_context = 1;
  auto& ranges = lasting<pinned_ranges>();
  address end = start + bytes;
  std::unique_lock<std::mutex> turn(ranges.lock);
  const auto first = ranges.first_past(start);
  if (first != ranges.all.end() && first->first <= start && first->second.end >= end) return true;
  const ranges_by_start overlapped = ranges.take(start, end);
  if (overlapped.empty() &&
      (!is_pageable || bytes < least_pinned_bytes || ranges.refused.count(start) != 0))
    return false;
  turn.unlock();

  unregister(overlapped);
  if (!overlapped.empty()) {
    start = std::min(start, overlapped.begin()->first);
    end = std::max(end, overlapped.rbegin()->second.end);
  }
  const handle context = current_context();
  const bool is_pinned =
      GPUSWEEP_DRIVER(cuMemHostRegister_v2)(start, end - start, for_every_context) == success;

  turn.lock();
  if (!is_pinned) {
    if (ranges.refused.size() == most_refusals_kept) ranges.refused.clear();
    ranges.refused.insert(start);
    return false;
  }
  ranges.all[start] = {end, context};
  // A forked child has no context, and may have a copy of the lock that is taken.
  if (!has_pinned.exchange(true)) pthread_atfork(nullptr, nullptr, [] { has_pinned = false; });
  return true;
}

void unpin(address start, std::size_t bytes) {
  if (!has_pinned_any() || bytes == 0) return;
  auto& ranges = lasting<pinned_ranges>();
  std::unique_lock<std::mutex> turn(ranges.lock);
  const ranges_by_start taken = ranges.take(start, start + std::min<address>(bytes, ~start));
  turn.unlock();
  unregister(taken);
}

bool has_pinned_any() {
  return has_pinned.load(std::memory_order_relaxed);
}

}  // namespace what_if
}  // namespace gpusweep
