#include "sdk/jit/ptx/proxy_fences.hpp"

#include <algorithm>
#include <set>

#include "sdk/jit/ptx/ptx.hpp"
#include "support/strings.hpp"

namespace gpusweep {
namespace sdk {
namespace {

bool writes_shared_memory(const ptx_instruction& each) {
  return (each.is("st") || each.is("stmatrix")) && contains(each.opcode, ".shared");
}

std::set<std::string> opcodes_after_writes(const ptx_function& function) {
  std::set<std::string> all;
  std::vector<std::size_t> due;
  const auto take = [&](const ptx_block& block, std::vector<ptx_instruction>::const_iterator from) {
    for (; from != block.instructions.end(); ++from) all.insert(from->opcode);
    due.insert(due.end(), block.successors.begin(), block.successors.end());
  };
  for (const ptx_block& block : function.blocks) {
    const auto write =
        std::find_if(block.instructions.begin(), block.instructions.end(), writes_shared_memory);
    if (write != block.instructions.end()) take(block, write);
  }
  for (std::set<std::size_t> seen; !due.empty();) {
    const std::size_t next = due.back();
    due.pop_back();
    if (seen.insert(next).second)
      take(function.blocks[next], function.blocks[next].instructions.begin());
  }
  return all;
}

}  // namespace

bool lacks_proxy_fence(const std::string& ptx, const std::string& entry) {
  if (!contains(ptx, ".bulk_group")) return false;
  for (const ptx_function& each : parse_ptx(ptx)) {
    if (!each.is_kernel || (!entry.empty() && each.name != entry)) continue;
    bool stores = false;
    bool may_fence = false;
    for (const std::string& opcode : opcodes_after_writes(each)) {
      stores = stores || contains(opcode, ".bulk_group");
      may_fence =
          may_fence || starts_with(opcode, "fence.proxy.async") || starts_with(opcode, "call");
    }
    if (stores && !may_fence) return true;
  }
  return false;
}

}  // namespace sdk
}  // namespace gpusweep
