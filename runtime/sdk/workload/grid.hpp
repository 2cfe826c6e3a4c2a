#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "sdk/api/cell.hpp"
#include "sdk/workload/device_facts.hpp"
#include "sdk/workload/kernel_descriptor.hpp"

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
  dimensions cluster;  // in blocks
  bool is_cooperative = false;
};

// What the compiled kernel allows.
struct kernel_limits {
  unsigned threads_per_block;
  std::size_t static_shared_bytes;
  unsigned best_threads;  // for `threads: auto`
};

// What a cell asks for. An empty list is `auto`.
struct grid_request {
  std::vector<std::uint64_t> blocks;
  std::vector<std::uint64_t> threads;
  std::uint64_t shared_bytes;
};

grid_request request_of(const settings& cell, unsigned sm_count);

inline std::uint64_t divide_up(std::uint64_t amount, std::uint64_t step) {
  return (amount + step - 1) / step;
}

// Settles the threads, asks what follows from them, and throws `unsupported` beyond a limit.
grid fit_grid(const grid_request& request, const kernel_limits& limits, const device_facts& device,
              const std::function<std::vector<std::uint64_t>(const dimensions&)>& blocks_for,
              const std::function<std::uint64_t(const dimensions&)>& shared_bytes_for);

// For a built-in kernel, turns a cell's blocks, threads and shared_bytes into numbers, or throws
// `unsupported`.
grid resolve_grid(const cell& cell, const kernel_descriptor& kernel, const kernel_limits& limits,
                  const device_facts& device);

}  // namespace sdk
}  // namespace gpusweep
