#include "explain/roofline.hpp"

namespace gpusweep {
namespace {

// A unit that is busier than this leaves little to gain elsewhere.
constexpr double busy_share = 60;

// Filling and draining the device takes about as long as two launches.
constexpr double launches_of_ramp = 2;

bound bound_of(const measured_cell& cell, const placement& placed, const experiment_results& all) {
  const double launches = placed.time.value / all.fact("launch_cost_us");
  if (launches < 1) return bound::launch;
  if (cell.is("memory", {"zero_copy"}) && !all.is_true("integrated") && placed.bytes > 0 &&
      placed.arithmetic_share < busy_share && launches >= launches_of_ramp)
    return bound::memory;
  const auto of_sm = cell.value("sm_throughput_share");
  const auto of_memory = cell.value("memory_throughput_share");
  const double memory = std::max(placed.memory_share, of_memory.value_or(0));
  const double arithmetic = std::max(placed.arithmetic_share, of_sm.value_or(0));
  // The SM's figure includes its loads and stores, so a tie is the memory's.
  if (std::max(memory, arithmetic) >= busy_share)
    return memory + 5 >= arithmetic ? bound::memory : bound::arithmetic;
  if (launches < launches_of_ramp) return bound::launch;
  const double blocks = blocks_in_flight(cell);
  if (blocks > 0 && blocks < all.fact("sm_count")) return bound::too_few_blocks;
  return of_sm && of_memory ? bound::latency : bound::unknown;
}

}  // namespace

double blocks_in_flight(const measured_cell& cell) {
  // A sequence reports only its first kernel's grid.
  const bool has_parts = std::ranges::any_of(cell.record().results, [](const result& each) {
    return each.measured.name.starts_with("traced_time:");
  });
  if (has_parts || cell.record().resolved_blocks.empty()) return 0;
  return cell.resolved_blocks() * std::max(1.0, cell.number("streams"));
}

std::optional<placement> place_on_roofline(const measured_cell& cell,
                                           const experiment_results& all) {
  const double kernel_us = cell.value("kernel_time").value_or(0);
  const double roof_bandwidth = all.fact("roof_bandwidth");
  const double roof_flops = all.fact("roof_flops");
  if (kernel_us <= 0 || roof_bandwidth <= 0 || roof_flops <= 0 || all.fact("launch_cost_us") <= 0 ||
      cell.record().is_questioned())
    return std::nullopt;
  placement placed;
  for (const char* name : {"kernel_time", "traced_time", "batch_time"}) {
    if (cell.value(name) > 0) placed.time = figure_of(cell, name);
  }
  placed.bytes = 1e3 * cell.value("bandwidth").value_or(0) * kernel_us;
  placed.flops = 1e3 * cell.value("flops").value_or(0) * kernel_us;
  placed.memory_share = 100 * placed.bytes / 1e3 / placed.time.value / roof_bandwidth;
  placed.arithmetic_share = 100 * placed.flops / 1e3 / placed.time.value / roof_flops;
  placed.by = bound_of(cell, placed, all);
  return placed;
}

}  // namespace gpusweep
