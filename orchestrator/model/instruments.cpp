#include "model/instruments.hpp"

#include <array>

#include "base/text.hpp"

namespace gpusweep {
namespace {

constexpr instrument_metric counter(std::string_view name, std::string_view unit, double least,
                                    std::string_view description) {
  return {"counters", name, unit, direction::neither, least, description};
}

constexpr std::array of_energy{
    instrument_metric{"energy", "energy", "mJ", direction::lower, 0,
                      "Of one turn of the plugin's loop, with what the device draws when idle."},
    instrument_metric{"energy", "power", "W", direction::neither, 0,
                      "The mean while the loop repeats."}};

// runtime/sdk/counters/formula.cpp says how each is read.
constexpr std::array counters{
    counter("dram_read_bytes", "B", 4e6, "Moved from the device's memory to the L2 cache."),
    counter("dram_write_bytes", "B", 4e6, "Moved from the L2 cache to the device's memory."),
    counter("l2_traffic_bytes", "B", 4e6,
            "All that was asked of the L2 cache, to read or to write."),
    counter("l2_hit_rate", "%", 5, "The share of the sectors asked of L2 that it held."),
    counter("sectors_per_request", "count", 0.25,
            "The 32-byte sectors that a warp touches with one global load."),
    counter("sectors_per_store", "count", 0.25,
            "The 32-byte sectors that a warp touches with one global store."),
    counter("sector_efficiency", "%", 2,
            "The share of those sectors' bytes that threads asked for."),
    counter("bank_conflicts", "count", 1e5, "The extra turns that shared memory's accesses took."),
    counter("achieved_occupancy", "%", 3,
            "The share of an SM's warps that were resident while it had work."),
    counter("sm_throughput_share", "%", 3, "How busy the busiest unit of the SMs was."),
    counter("memory_throughput_share", "%", 3,
            "How busy the busiest path through the caches and memory was.")};

}  // namespace

declared_metric instrument_metric::declared() const {
  declared_metric made;
  made.name = name;
  made.unit = unit;
  made.better = better;
  made.pass = pass;
  made.description = description;
  return made;
}

std::span<const instrument_metric> energy_metrics() {
  return of_energy;
}

std::span<const instrument_metric> counter_metrics() {
  return counters;
}

std::optional<instrument_metric> find_counter(std::string_view name) {
  for (const instrument_metric& each : counters) {
    if (each.name == name) return each;
  }
  if (name.find("__") == std::string_view::npos || !is_plain(name, "_.")) return std::nullopt;
  return counter(name, name.find(".pct") != std::string_view::npos ? "%" : "", 0, "");
}

}  // namespace gpusweep
