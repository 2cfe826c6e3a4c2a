#pragma once

#include <vector>

#include "kernels/kernel_args.hpp"
#include "sdk/api/cell.hpp"

namespace gpusweep {
namespace sdk {

// A cell's kernel as its host reference, on one core.
class host_workload {
 public:
  // Throws `unsupported` if the cell's grid, memory mode or streams aren't the defaults.
  explicit host_workload(const cell& cell);

  const kernel_descriptor& descriptor() const { return descriptor_; }

  void run() const { reference_(args_); }

  // Pushes the buffers out of the host's caches.
  void evict();

  void verify();

 private:
  std::vector<pattern_tile> reset(std::uint32_t seed);

  settings options_;
  void (*reference_)(const kernels::kernel_args&);
  kernels::kernel_args args_;
  kernel_descriptor descriptor_;
  std::vector<std::vector<unsigned char>> buffers_;
  std::vector<unsigned char> filler_;
};

}  // namespace sdk
}  // namespace gpusweep
