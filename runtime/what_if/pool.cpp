#include "what_if/pool.hpp"

#include <algorithm>
#include <map>
#include <mutex>
#include <tuple>

#include "what_if/report.hpp"

namespace gpusweep {
namespace what_if {
namespace {

using block_kind = std::tuple<handle, memory_source, std::size_t, std::size_t, unsigned>;

struct block {
  block_kind kind;
  address start;
  std::size_t pitch;
  std::size_t bytes;
};
using spare_blocks = std::multimap<block_kind, block>;

struct pool {
  std::mutex lock;
  std::map<address, block> used;
  spare_blocks spare;
  std::size_t used_bytes = 0;
  std::size_t most_used_bytes = 0;
  std::size_t spare_bytes = 0;

  void lend(const block& lent) {
    used[lent.start] = lent;
    used_bytes += lent.bytes;
    most_used_bytes = std::max(most_used_bytes, used_bytes);
  }
};

// Gives whether there was any.
bool free_spares() {
  auto& all = lasting<pool>();
  spare_blocks taken;
  {
    const std::lock_guard<std::mutex> turn(all.lock);
    taken.swap(all.spare);
    all.spare_bytes = 0;
  }
  for (const auto& each : taken) {
    const context_scope own(std::get<0>(each.first));
    if (std::get<1>(each.first) == memory_source::host) {
      GPUSWEEP_DRIVER(cuMemFreeHost)(each.second.start);
    } else {
      GPUSWEEP_DRIVER(cuMemFree_v2)(each.second.start);
    }
  }
  return !taken.empty();
}

}  // namespace

result allocate_from_pool(const allocation& wanted, address* made, std::size_t* pitch,
                          asked_call allocate) {
  // A program whose sizes never repeat would otherwise fill the memory.
  const std::size_t most_spare_multiple = 4;
  auto& all = lasting<pool>();
  const block_kind kind(current_context(), wanted.source, wanted.width, wanted.rows, wanted.flags);
  std::unique_lock<std::mutex> turn(all.lock);
  const auto kept = all.spare.find(kind);
  if (kept != all.spare.end()) {
    *made = kept->second.start;
    if (pitch != nullptr) *pitch = kept->second.pitch;
    all.spare_bytes -= kept->second.bytes;
    all.lend(kept->second);
    all.spare.erase(kept);
    add_to(report().applied);
    return success;
  }
  const bool has_too_much = all.spare_bytes / most_spare_multiple > all.most_used_bytes;
  turn.unlock();

  if (has_too_much) free_spares();
  result answer = allocate();
  if (answer == out_of_memory && free_spares()) answer = allocate();
  if (answer != success || *made == 0) return answer;
  const std::size_t row_bytes = pitch != nullptr ? *pitch : wanted.width;
  turn.lock();
  all.lend({kind, *made, row_bytes, row_bytes * wanted.rows});
  return success;
}

bool return_to_pool(address freed) {
  auto& all = lasting<pool>();
  const std::lock_guard<std::mutex> turn(all.lock);
  const auto found = all.used.find(freed);
  if (found == all.used.end()) return false;
  all.used_bytes -= found->second.bytes;
  all.spare_bytes += found->second.bytes;
  all.spare.insert(std::make_pair(found->second.kind, found->second));
  all.used.erase(found);
  return true;
}

void empty_pool() {
  free_spares();
  auto& all = lasting<pool>();
  const std::lock_guard<std::mutex> turn(all.lock);
  all.used.clear();
  all.used_bytes = 0;
}

}  // namespace what_if
}  // namespace gpusweep
