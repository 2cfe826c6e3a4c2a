#include "sdk/workload/grid.hpp"

#include <algorithm>

#include "support/failure.hpp"

namespace gpusweep {
namespace sdk {
namespace {

dimensions within(std::vector<std::uint64_t> sizes, const unsigned (&limit)[3], const char* what) {
  sizes.resize(3, 1);
  for (std::size_t i = 0; i < 3; ++i) {
    if (sizes[i] > limit[i]) {
      throw unsupported(concat(sizes[i], ' ', what, " along ", "xyz"[i],
                               " exceed the device's limit of ", limit[i]));
    }
  }
  dimensions result;
  result.x = static_cast<unsigned>(sizes[0]);
  result.y = static_cast<unsigned>(sizes[1]);
  result.z = static_cast<unsigned>(sizes[2]);
  return result;
}

// Kernels stride over their data, so a grid cut down to the device's limit still covers it.
std::vector<std::uint64_t> covering_blocks(const kernel_descriptor& kernel,
                                           const dimensions& threads, const device_facts& device) {
  const auto capped = [&](std::uint64_t blocks, int axis) {
    return std::min<std::uint64_t>(blocks, device.grid_limit[axis]);
  };
  if (kernel.width == 0) return {1};
  if (kernel.height == 0) return {capped(divide_up(kernel.width, threads.volume()), 0)};
  return {capped(divide_up(kernel.width, threads.x), 0),
          capped(divide_up(kernel.height, std::uint64_t(threads.y) * threads.z), 1)};
}

}  // namespace

std::string dimensions::text() const {
  if (z > 1) return concat(x, ',', y, ',', z);
  return y > 1 ? concat(x, ',', y) : concat(x);
}

grid_request request_of(const settings& cell, unsigned sm_count) {
  grid_request request = {{}, {}, cell.count("shared_bytes")};
  // A kernel that fixes its own grid leaves the cell without these.
  if (cell.has("threads") && !cell.is("threads", "auto")) request.threads = cell.counts("threads");
  if (cell.has("blocks") && !cell.is("blocks", "auto")) {
    request.blocks = cell.counts("blocks");
    if (cell.text("blocks").find("/sm") != std::string::npos) request.blocks[0] *= sm_count;
  }
  return request;
}

grid fit_grid(const grid_request& request, const kernel_limits& limits, const device_facts& device,
              const std::function<std::vector<std::uint64_t>(const dimensions&)>& blocks_for,
              const std::function<std::uint64_t(const dimensions&)>& shared_bytes_for) {
  grid result;
  if (request.threads.empty()) {
    result.threads.x = std::max(limits.best_threads, 1U);
  } else {
    result.threads = within(request.threads, device.block_limit, "threads");
  }
  if (result.threads.volume() > limits.threads_per_block) {
    throw unsupported(concat(result.threads.volume(), " threads in a block exceed the limit of ",
                             limits.threads_per_block, " for this kernel on this device"));
  }

  result.blocks = within(blocks_for(result.threads), device.grid_limit, "blocks");

  const std::uint64_t shared = std::max(request.shared_bytes, shared_bytes_for(result.threads));
  if (shared + limits.static_shared_bytes > device.shared_bytes_per_block) {
    throw unsupported(concat(shared + limits.static_shared_bytes,
                             " bytes of shared memory in a block exceed the device's limit of ",
                             device.shared_bytes_per_block));
  }
  result.shared_bytes = static_cast<std::size_t>(shared);
  return result;
}

grid resolve_grid(const cell& cell, const kernel_descriptor& kernel, const kernel_limits& limits,
                  const device_facts& device) {
  const grid_request request = request_of(cell, device.sm_count);
  return fit_grid(
      request, limits, device,
      [&](const dimensions& threads) {
        return request.blocks.empty() ? covering_blocks(kernel, threads, device) : request.blocks;
      },
      [&](const dimensions& threads) { return kernel.shared_bytes_per_thread * threads.volume(); });
}

}  // namespace sdk
}  // namespace gpusweep
