#include "sdk/jit/ptx/divergence.hpp"

#include <algorithm>
#include <cstdlib>

#include "sdk/jit/ptx/control_flow.hpp"
#include "support/strings.hpp"

namespace gpusweep {
namespace sdk {
namespace {

bool widen(spread& known, spread least) {
  if (known >= least) return false;
  known = least;
  return true;
}

// A compare-and-swap loop waits only for a block that is running.
bool reads_live_memory(const ptx_instruction& each) {
  if (each.has("shared")) return false;
  if (each.is("atom")) return !each.has("cas");
  return each.is("ld") && (each.has("volatile") || each.has("acquire") || each.has("relaxed"));
}

// One address gives every thread one value, except in memory that may be each thread's own.
bool loads_own_memory(const ptx_instruction& each) {
  if (!each.is("ld")) return false;
  if (each.has("param")) return contains(each.operands.back(), "retval");
  return !each.has("global") && !each.has("shared") && !each.has("const");
}

}  // namespace

divergence::divergence(const ptx_function& kernel, const dimensions& threads)
    : kernel_(&kernel),
      threads_(threads),
      dependent_(dependent_blocks(kernel)),
      blocks_(kernel.blocks.size(), spread::none) {
  for (const ptx_block& block : kernel.blocks) {
    for (const ptx_instruction& each : block.instructions) {
      for (const std::string& name : each.written) writers_[name].push_back(&each);
    }
  }
  for (bool changed = true; changed;) {
    changed = false;
    for (std::size_t i = 0; i < blocks_.size(); ++i) changed = propagate(i) || changed;
  }
}

bool divergence::propagate(std::size_t block) {
  bool changed = false;
  const std::vector<ptx_instruction>& instructions = kernel_->blocks[block].instructions;
  const auto is_polled = [this](const std::string& name) { return polled_.count(name) != 0; };
  for (const ptx_instruction& each : instructions) {
    const spread result = of_result(each);
    const bool polled =
        reads_live_memory(each) || std::any_of(each.read.begin(), each.read.end(), is_polled);
    for (const std::string& name : each.written) {
      // Where paths meet, a register with several writers tells which path a thread took.
      const spread path = writers_.at(name).size() > 1 ? of_running(block, each) : spread::none;
      changed = widen(registers_[name], std::max(result, path)) || changed;
      changed = (polled && polled_.insert(name).second) || changed;
    }
  }
  if (dependent_[block].empty()) return changed;
  const spread choice = of_result(instructions.back());
  for (const std::size_t other : dependent_[block])
    changed = widen(blocks_[other], choice) || changed;
  return changed;
}

spread divergence::of_running(std::size_t block, const ptx_instruction& instruction) const {
  return std::max(blocks_[block], of_name(instruction.guard));
}

spread divergence::of_name(const std::string& name) const {
  const auto known = registers_.find(name);
  if (known != registers_.end()) return known->second;
  if (name == "%tid.y" || name == "%tid.z") {
    if ((name == "%tid.y" ? threads_.y : threads_.z) == 1) return spread::none;
    return threads_.x % 32 == 0 ? spread::between_warps : spread::within_warps;
  }
  for (const char* own : {"%tid", "%lane", "%clock", "%globaltimer"}) {
    if (starts_with(name, own)) return spread::within_warps;
  }
  return name == "%warpid" ? spread::between_warps : spread::none;
}

spread divergence::of_result(const ptx_instruction& instruction) const {
  if (instruction.is("bar") || instruction.is("barrier")) return spread::none;
  if (instruction.is("atom") || instruction.is("activemask") || instruction.is("elect") ||
      instruction.has("aligned") || loads_own_memory(instruction)) {
    return spread::within_warps;
  }
  if (picks_whole_warps(instruction))
    return std::max(spread::between_warps, of_name(instruction.guard));
  spread widest = spread::none;
  for (const std::string& name : instruction.read) widen(widest, of_name(name));
  const bool warp_wide = instruction.is("vote") || instruction.is("redux");
  if (warp_wide && value_of(instruction.operands.back()) == "-1")
    return std::min(widest, spread::between_warps);
  // A shuffle's second result says whether the lane that it read exists.
  return instruction.is("shfl") ? spread::within_warps : widest;
}

std::string divergence::value_of(const std::string& operand) const {
  const auto found = writers_.find(operand);
  if (found == writers_.end() || found->second.size() != 1) return operand;
  const ptx_instruction& writer = *found->second.front();
  return writer.is("mov") && writer.guard.empty() && writer.operands.size() == 2
             ? writer.operands[1]
             : operand;
}

// threadIdx.x / 32, threadIdx.x < 64, and the like.
bool divergence::picks_whole_warps(const ptx_instruction& instruction) const {
  const bool rows_are_warps = threads_.x % 32 == 0 || threads_.y * threads_.z == 1;
  if (!rows_are_warps || instruction.operands.size() != 3 ||
      value_of(instruction.operands[1]) != "%tid.x") {
    return false;
  }
  const std::string other = replaced(value_of(instruction.operands[2]), "WARP_SZ", "32");
  if (other.find_first_not_of("-0123456789") != std::string::npos) return false;
  const auto number = static_cast<std::uint64_t>(std::strtoll(other.c_str(), nullptr, 10));
  if (instruction.is("shr")) return number >= 5;
  if (instruction.is("div") || instruction.is("and") || instruction.is("setp.lt") ||
      instruction.is("setp.ge")) {
    return number % 32 == 0;
  }
  return (instruction.is("setp.gt") || instruction.is("setp.le")) && number % 32 == 31;
}

bool divergence::polls() const {
  for (std::size_t i = 0; i < dependent_.size(); ++i) {
    if (std::count(dependent_[i].begin(), dependent_[i].end(), i) == 0) continue;
    if (polled_.count(kernel_->blocks[i].instructions.back().guard) != 0) return true;
  }
  return false;
}

}  // namespace sdk
}  // namespace gpusweep
