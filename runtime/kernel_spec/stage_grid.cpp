#include "kernel_spec/stage_grid.hpp"

namespace gpusweep {
namespace sdk {

std::uint64_t shared_bytes_of(const stage_scope& scope, const dimensions& threads) {
  const std::string& needed = scope.stage().shared_bytes;
  return needed.empty() ? 0 : scope.with_threads(threads).size(needed, 0);
}

grid resolve_stage_grid(const stage_scope& scope, grid_request request, const kernel_limits& limits,
                        const device_facts& device) {
  const stage_definition& stage = scope.stage();
  if (!stage.threads.empty()) request.threads = scope.sizes(stage.threads);
  const auto blocks = [&](const dimensions& threads) -> std::vector<std::uint64_t> {
    if (!stage.blocks.empty()) return scope.with_threads(threads).sizes(stage.blocks);
    if (!request.blocks.empty()) return request.blocks;
    std::vector<std::uint64_t> covering = scope.with_threads(threads).sizes(stage.extent);
    const unsigned steps[] = {threads.x, threads.y, threads.z};
    covering.resize(3, 1);
    for (std::size_t i = 0; i < 3; ++i) covering[i] = divide_up(covering[i], steps[i]);
    return covering;
  };
  return fit_grid(request, limits, device, blocks,
                  [&](const dimensions& threads) { return shared_bytes_of(scope, threads); });
}

}  // namespace sdk
}  // namespace gpusweep
