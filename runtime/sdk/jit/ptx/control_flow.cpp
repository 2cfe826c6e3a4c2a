#include "sdk/jit/ptx/control_flow.hpp"

namespace gpusweep {
namespace sdk {
namespace {

using block_set = std::vector<bool>;

// For each block, those that every path from it to the end goes through. A path that ends in a trap
// never gets there, so it keeps its start value of "all", and rules nothing out.
std::vector<block_set> unavoidable_blocks(const std::vector<ptx_block>& blocks) {
  const std::size_t count = blocks.size();
  std::vector<block_set> after(count, block_set(count, true));
  after.back().assign(count, false);
  after.back().back() = true;
  for (bool changed = true; changed;) {
    changed = false;
    for (std::size_t i = count - 1; i-- > 0;) {
      for (const std::size_t next : blocks[i].successors) {
        for (std::size_t k = 0; k < count; ++k) {
          if (k == i || !after[i][k] || after[next][k]) continue;
          after[i][k] = false;
          changed = true;
        }
      }
    }
  }
  return after;
}

}  // namespace

std::vector<std::vector<std::size_t>> dependent_blocks(const ptx_function& function) {
  const std::vector<ptx_block>& blocks = function.blocks;
  const std::vector<block_set> after = unavoidable_blocks(blocks);
  std::vector<std::vector<std::size_t>> dependent(blocks.size());
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    if (blocks[i].successors.size() < 2) continue;
    block_set seen(blocks.size(), false);
    for (std::vector<std::size_t> open = blocks[i].successors; !open.empty();) {
      const std::size_t next = open.back();
      open.pop_back();
      if (seen[next] || (next != i && after[i][next])) continue;
      seen[next] = true;
      dependent[i].push_back(next);
      open.insert(open.end(), blocks[next].successors.begin(), blocks[next].successors.end());
    }
  }
  return dependent;
}

}  // namespace sdk
}  // namespace gpusweep
