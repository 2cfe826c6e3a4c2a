#include "sdk/jit/ptx/wrap_safety.hpp"

#include "sdk/jit/ptx/divergence.hpp"
#include "support/failure.hpp"
#include "support/strings.hpp"

namespace gpusweep {
namespace sdk {
namespace {

[[noreturn]] void refuse(const char* cause) {
  throw unsupported(concat("the kernel can't be wrapped safely: ", cause));
}

bool waits_for_block(const ptx_instruction& each) {
  return (each.is("bar") || each.is("barrier") || each.is("mbarrier")) && !each.has("warp");
}

bool waits_for_warp(const ptx_instruction& each) {
  return each.has("sync") && !waits_for_block(each);
}

// A mask that the kernel computes is taken to name the lanes that are there.
bool waits_for_whole_warp(const ptx_instruction& each, const divergence& paths) {
  if (!waits_for_warp(each)) return false;
  if (each.has("aligned") || each.operands.empty()) return true;
  return paths.value_of(each.operands.back()).find_first_of("-0123456789") == 0;
}

bool reads_real_grid(const ptx_instruction& each) {
  const std::string names = joined(each.read, " ");
  return contains(names, "ctaid") || contains(names, "cluster");
}

void check_any_function(const ptx_function& function, wrapper which) {
  for (const ptx_block& block : function.blocks) {
    for (const ptx_instruction& each : block.instructions) {
      if (each.is("exit") && each.is_inline_asm) refuse("it ends threads with `exit`");
      if (loops(which) && each.is_inline_asm && reads_real_grid(each))
        refuse("its inline PTX reads the block's index");
      if (!function.is_kernel && (waits_for_block(each) || waits_for_warp(each)))
        refuse("it synchronises in a function that isn't inlined");
    }
  }
}

void check_paths(const ptx_function& kernel, const dimensions& threads, bool is_folded) {
  const divergence paths(kernel, threads);
  for (std::size_t i = 0; i < kernel.blocks.size(); ++i) {
    for (const ptx_instruction& each : kernel.blocks[i].instructions) {
      const spread who = paths.of_running(i, each);
      if (who != spread::none && waits_for_block(each))
        refuse("some threads may skip a __syncthreads(), as after an early return");
      if (who == spread::within_warps && waits_for_whole_warp(each, paths))
        refuse("some lanes may skip a warp operation whose mask names them");
    }
  }
  if (is_folded && paths.polls())
    refuse("it may wait for other blocks, and they don't all fit on the device at once");
}

}  // namespace

void require_wrappable(const compiled_program& plain, const dimensions& threads, wrapper which,
                       bool is_folded) {
  bool found = false;
  for (const ptx_function& each : parse_ptx(plain.ptx)) {
    if (each.is_kernel && each.name != plain.entry) continue;
    check_any_function(each, which);
    if (each.is_kernel) check_paths(each, threads, is_folded);
    found = found || each.is_kernel;
  }
  if (!found) refuse("its PTX can't be read");
}

void require_coherent_loads(const compiled_program& wrapped) {
  for (const ptx_function& function : parse_ptx(wrapped.ptx)) {
    for (const ptx_block& block : function.blocks) {
      for (const ptx_instruction& each : block.instructions) {
        if (each.is("ld") && each.has("nc"))
          refuse("it reads through __ldg, whose cache misses changes between runs");
      }
    }
  }
}

}  // namespace sdk
}  // namespace gpusweep
