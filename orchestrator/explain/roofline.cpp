#include "explain/roofline.hpp"

#include <fmt/format.h>

#include "model/readable.hpp"

namespace gpusweep {
namespace {

// A unit that is busier than this leaves little to gain elsewhere.
constexpr double busy_share = 60;

// Filling and draining the device takes about as long as two launches.
constexpr double launches_of_ramp = 2;

// An SM that is this busy while the memory is this idle waits only for its own arithmetic.
constexpr double half_busy_share = 40;
constexpr double idle_share = 5;

// A roof is measured, by one kernel. Another may beat it by a little, but not by more than this.
constexpr double most_share = 115;

double streams_of(const measured_cell& cell) {
  return std::max(1.0, cell.number("streams"));
}

bool is_across_bus(const measured_cell& cell, const experiment_results& all) {
  return cell.is("memory", {"zero_copy"}) && !all.is_true("integrated");
}

double share_of_roof(double amount, const placement& placed, double roof) {
  return 100 * amount / 1e3 / placed.time.value / roof;
}

// Only of the bytes that the device's memory gave or took.
double memory_share_of(const measured_cell& cell, const placement& placed,
                       const experiment_results& all) {
  if (is_across_bus(cell, all)) return 0;
  const auto read = cell.value("dram_read_bytes");
  const auto written = cell.value("dram_write_bytes");
  const double bytes = read && written && !cell.is("memory", {"zero_copy"})
                           ? std::min(placed.bytes, *read + *written)
                           : placed.bytes;
  const double share = share_of_roof(bytes, placed, all.fact("roof_bandwidth"));
  return share > most_share ? 0 : std::min(share, 100.0);
}

// Tensor cores and halves have roofs of their own, and `flops` may be too large.
void place_arithmetic(const measured_cell& cell, placement& placed, const experiment_results& all) {
  const double share = share_of_roof(placed.flops, placed, all.fact("roof_flops"));
  const double of_sm = cell.value("sm_throughput_share").value_or(100);
  placed.outruns_float_roof = share > most_share;
  if (!placed.outruns_float_roof && share <= 2 * of_sm * streams_of(cell) + 10)
    placed.arithmetic_share = std::min(share, 100.0);
}

// `share` is either of the stated bytes or of the counters, which also see the caches.
std::string why_memory(double share, const measured_cell& cell, const placement& placed) {
  const std::string percent = readable(share, "%");
  if (share == cell.value("memory_throughput_share")) {
    const bool is_elsewhere = placed.memory_share < busy_share;
    return fmt::format("Counters find a path through the caches or the memory {} busy.{}", percent,
                       is_elsewhere
                           ? " The roof counts only the stated bytes that reach the memory, "
                             "and not the traffic in the caches or of spilled registers."
                           : "");
  }
  return fmt::format("Its bytes move at {} of the memory's roof{}.", percent,
                     share > most_share ? ", so they come from the cache" : "");
}

std::string why_arithmetic(double share, const placement& placed) {
  const std::string percent = readable(share, "%");
  return share > placed.arithmetic_share
             ? fmt::format("Counters find a unit of the SMs {} busy.", percent)
             : fmt::format("It reaches {} of the arithmetic roof.", percent);
}

std::pair<bound, std::string> bound_of(const measured_cell& cell, const placement& placed,
                                       const experiment_results& all, bool has_enough_blocks) {
  const double launches = placed.time.value / all.fact("launch_cost_us");
  const std::string launch_cost = readable(all.fact("launch_cost_us"), "us");
  if (launches < 1)
    return {bound::launch,
            fmt::format("It takes less than a launch, which costs {}.", launch_cost)};
  const auto of_sm = cell.value("sm_throughput_share");
  const auto of_memory = cell.value("memory_throughput_share");
  const double arithmetic = std::max(placed.arithmetic_share, of_sm.value_or(0));
  if (is_across_bus(cell, all) && placed.bytes > 0 && arithmetic < busy_share &&
      launches >= launches_of_ramp)
    return {bound::memory, "Its bytes cross the bus from the host, which is slower than the roof."};
  // A high rate from the cache counts only where nothing else is busy.
  const double memory =
      std::max(arithmetic < busy_share ? share_of_any_source(placed, all) : placed.memory_share,
               of_memory.value_or(0));
  // The SM's figure includes its loads and stores, so a tie is the memory's.
  if (std::max(memory, arithmetic) >= busy_share) {
    if (memory + 5 >= arithmetic) return {bound::memory, why_memory(memory, cell, placed)};
    return {bound::arithmetic, why_arithmetic(arithmetic, placed)};
  }
  if (launches < launches_of_ramp)
    return {bound::launch, fmt::format("It takes less than two launches of {}.", launch_cost)};
  const double blocks = blocks_in_flight(cell);
  if (!has_enough_blocks && blocks > 0 && blocks < all.fact("sm_count")) {
    return {bound::too_few_blocks,
            fmt::format("It has blocks for {} of the {} SMs.", blocks, all.fact("sm_count"))};
  }
  if (!of_sm || !of_memory)
    return {bound::unknown, "It is near neither roof. `measure: {counters: true}` finds out why."};
  const std::string counted =
      fmt::format("Counters find the SMs {} busy, and the paths to memory {}",
                  readable(*of_sm, "%"), readable(*of_memory, "%"));
  if (*of_sm >= half_busy_share && memory < idle_share) return {bound::arithmetic, counted + "."};
  return {bound::latency, counted + ", so its warps mostly wait."};
}

}  // namespace

double share_of_any_source(const placement& placed, const experiment_results& all) {
  return share_of_roof(placed.bytes, placed, all.fact("roof_bandwidth"));
}

double blocks_in_flight(const measured_cell& cell) {
  // A sequence reports only its first kernel's grid.
  const bool has_parts = std::ranges::any_of(cell.record().results, [](const result& each) {
    return each.measured.name.starts_with("traced_time:");
  });
  if (has_parts || cell.record().resolved_blocks.empty()) return 0;
  return cell.resolved_blocks() * streams_of(cell);
}

std::optional<placement> place_on_roofline(const measured_cell& cell, const experiment_results& all,
                                           bool has_enough_blocks) {
  const double kernel_us = cell.value("kernel_time").value_or(0);
  const bool has_counters =
      cell.value("sm_throughput_share") && cell.value("memory_throughput_share");
  if (kernel_us <= 0 || all.fact("roof_bandwidth") <= 0 || all.fact("roof_flops") <= 0 ||
      all.fact("launch_cost_us") <= 0 || (cell.record().is_questioned && !has_counters))
    return std::nullopt;
  placement placed;
  for (const char* name : {"kernel_time", "traced_time", "batch_time"}) {
    if (cell.value(name) > 0) placed.time = figure_of(cell, name);
  }
  placed.bytes = 1e3 * cell.value("bandwidth").value_or(0) * kernel_us;
  placed.flops = 1e3 * cell.value("flops").value_or(0) * kernel_us;
  placed.memory_share = memory_share_of(cell, placed, all);
  place_arithmetic(cell, placed, all);
  std::tie(placed.by, placed.why) = bound_of(cell, placed, all, has_enough_blocks);
  return placed;
}

}  // namespace gpusweep
