#include "kernel_spec/stage_grid.hpp"

#include <algorithm>

#include "kernel_spec/captured_stage.hpp"
#include "support/failure.hpp"

namespace gpusweep {
namespace sdk {
namespace {

dimensions cluster_of(const stage_scope& scope) {
  std::vector<std::uint64_t> sizes = scope.sizes(scope.stage().cluster);
  sizes.resize(3, 1);
  if (*std::max_element(sizes.begin(), sizes.end()) > 1024)
    throw unsupported("no device has a cluster of more than 1024 blocks");
  dimensions cluster;
  cluster.x = static_cast<unsigned>(sizes[0]);
  cluster.y = static_cast<unsigned>(sizes[1]);
  cluster.z = static_cast<unsigned>(sizes[2]);
  return cluster;
}

}  // namespace

std::uint64_t shared_bytes_of(const stage_scope& scope, const dimensions& threads) {
  const std::string& needed = scope.stage().shared_bytes;
  return needed.empty() ? 0 : scope.with_threads(threads).size(needed, 0);
}

grid resolve_stage_grid(const stage_scope& scope, grid_request request, const kernel_limits& limits,
                        const device_facts& device) {
  const stage_definition& stage = scope.stage();
  if (!stage.capture.empty()) {
    const stage_definition settled = with_captured_grid(scope, request);
    return resolve_stage_grid({scope.cell(), settled}, request, limits, device);
  }
  if (stage.is_call && request.threads.empty()) request.threads = reference_request().threads;
  if (!stage.threads.empty()) request.threads = scope.sizes(stage.threads);
  const auto blocks = [&](const dimensions& threads) -> std::vector<std::uint64_t> {
    if (!stage.blocks.empty()) return scope.with_threads(threads).sizes(stage.blocks);
    if (!request.blocks.empty()) return request.blocks;
    std::vector<std::uint64_t> covering = scope.with_threads(threads).sizes(stage.extent);
    const unsigned steps[] = {threads.x, threads.y, threads.z};
    covering.resize(3, 1);
    const dimensions cluster = cluster_of(scope);
    const std::uint64_t groups[] = {cluster.x, cluster.y, cluster.z};
    for (std::size_t i = 0; i < 3; ++i)
      covering[i] = divide_up(covering[i], steps[i] * groups[i]) * groups[i];
    return covering;
  };
  grid made = fit_grid(request, limits, device, blocks,
                       [&](const dimensions& threads) { return shared_bytes_of(scope, threads); });
  made.cluster = cluster_of(scope);
  made.is_cooperative = stage.is_cooperative;
  if (made.blocks.x % made.cluster.x + made.blocks.y % made.cluster.y +
          made.blocks.z % made.cluster.z >
      0) {
    throw unsupported(concat("a grid of ", made.blocks.text(),
                             " blocks isn't made of whole clusters of ", made.cluster.text()));
  }
  return made;
}

}  // namespace sdk
}  // namespace gpusweep
