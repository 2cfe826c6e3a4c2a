#pragma once

#include <cstdint>
#include <string>

#include "sdk/cell.hpp"
#include "sdk/device_facts.hpp"
#include "sdk/kernel_descriptor.hpp"

namespace gpusweep {
namespace sdk {

struct dimensions {
  unsigned x = 1;
  unsigned y = 1;
  unsigned z = 1;

  std::uint64_t volume() const { return std::uint64_t(x) * y * z; }

  // As in cell keys: "256", "16,16".
  std::string text() const;
};

struct grid {
  dimensions blocks;
  dimensions threads;
  std::size_t shared_bytes = 0;
};

// What the compiled kernel allows.
struct kernel_limits {
  unsigned threads_per_block;
  std::size_t static_shared_bytes;
  unsigned best_threads;  // for `threads: auto`
};

// Turns a cell's blocks, threads and shared_bytes into numbers, or throws `unsupported`.
grid resolve_grid(const cell& cell, const kernel_descriptor& kernel, const kernel_limits& limits,
                  const device_facts& device);

}  // namespace sdk
}  // namespace gpusweep
