#include "sdk/cpu/host_workload.hpp"

#include <unistd.h>
#include <algorithm>

#include "kernel_spec/definition.hpp"
#include "kernels/all.hpp"
#include "sdk/workload/memory_mode.hpp"
#include "sdk/workload/verification.hpp"
#include "support/failure.hpp"

namespace gpusweep {
namespace sdk {
namespace {

struct host_kernel {
  kernel_descriptor (*describe)(const kernels::kernel_args&);
  void (*reference)(const kernels::kernel_args&);

  using result = host_kernel;
  template <class Kernel>
  static host_kernel make() {
    return {Kernel::describe, Kernel::reference};
  }
};

void require_defaults(const cell& cell) {
  const char* const defaults[][2] = {{"blocks", "auto"},     {"threads", "256"},
                                     {"shared_bytes", "0"},  {"memory", "device"},
                                     {"streams", "1"},       {"stream_kind", "non_blocking"},
                                     {"priorities", "equal"}};
  for (const auto& each : defaults) {
    if (cell.has(each[0]) && !cell.is(each[0], each[1]))
      throw unsupported(concat(each[0], '=', cell.text(each[0]), " has no meaning on a CPU"));
  }
}

}  // namespace

host_workload::host_workload(const cell& cell) : options_(cell.options()) {
  if (has_own_kernel(cell)) throw unsupported("an experiment's own kernel runs only on a GPU");
  require_defaults(cell);
  const host_kernel kernel = kernels::make_named<host_kernel>(cell.text("kernel"), kernels::all());
  reference_ = kernel.reference;

  // The default grid, since it shapes the outputs of write_index and the reductions.
  args_ = kernels::args_for(cell, grid());
  args_.threads = static_cast<unsigned>(cell.count("threads"));
  args_.blocks = std::max<std::uint64_t>(1, (args_.elements + args_.threads - 1) / args_.threads);
  descriptor_ = kernel.describe(args_);

  require_host_room(static_cast<double>(descriptor_.buffer_bytes()), free_host_bytes());
  buffers_.resize(descriptor_.arguments.size());
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    buffers_[i].resize(static_cast<std::size_t>(descriptor_.arguments[i].bytes()));
    args_.data[i] = buffers_[i].data();
  }
  reset(0);
}

std::vector<pattern_tile> host_workload::reset(std::uint32_t seed) {
  std::vector<pattern_tile> tiles = tiles_of(descriptor_, seed);
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    if (descriptor_.arguments[i].is_input()) {
      tiles[i].write(buffers_[i].data(), buffers_[i].size());
    } else {
      std::fill(buffers_[i].begin(), buffers_[i].end(), poison_byte);
    }
  }
  return tiles;
}

void host_workload::evict() {
  if (filler_.empty()) {
    // ARM's C library doesn't know the cache sizes, and no Jetson's exceed the floor.
    const long floor = 8L << 20U;
    const long cache =
        std::max({sysconf(_SC_LEVEL3_CACHE_SIZE), sysconf(_SC_LEVEL2_CACHE_SIZE), floor});
    filler_.resize(2 * static_cast<std::size_t>(cache));
  }
  const std::size_t line_bytes = 64;
  for (std::size_t i = 0; i < filler_.size(); i += line_bytes) ++filler_[i];
}

void host_workload::verify() {
  for (const verification_pass& pass : verification_passes(descriptor_, options_)) {
    const std::vector<pattern_tile> before = reset(pass.seed);
    for (unsigned i = 0; i < pass.runs; ++i) run();
    check_outputs(descriptor_, before, pass,
                  [&](std::size_t argument, std::size_t offset, std::size_t /*bytes*/) {
                    return static_cast<const void*>(&buffers_[argument][offset]);
                  });
  }
}

}  // namespace sdk
}  // namespace gpusweep
