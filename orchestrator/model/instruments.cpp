#include "model/instruments.hpp"

#include <array>

#include "base/text.hpp"

namespace gpusweep {
namespace {

constexpr instrument_metric counter(std::string_view name, std::string_view unit, double least) {
  return {"counters", name, unit, direction::neither, least};
}

// runtime/sdk/counters/formula.cpp says how each counter is read.
constexpr std::array all{instrument_metric{"energy", "energy", "mJ", direction::lower, 0},
                         instrument_metric{"energy", "power", "W", direction::neither, 0},
                         counter("dram_read_bytes", "B", 4e6),
                         counter("dram_write_bytes", "B", 4e6),
                         counter("l2_hit_rate", "%", 5),
                         counter("sectors_per_request", "count", 0.25),
                         counter("sectors_per_store", "count", 0.25),
                         counter("sector_efficiency", "%", 2),
                         counter("bank_conflicts", "count", 1e5),
                         counter("achieved_occupancy", "%", 3),
                         counter("sm_throughput_share", "%", 3),
                         counter("memory_throughput_share", "%", 3)};

}  // namespace

declared_metric instrument_metric::declared() const {
  declared_metric made;
  made.name = name;
  made.unit = unit;
  made.better = better;
  made.pass = pass;
  return made;
}

std::span<const instrument_metric> instrument_metrics() {
  return all;
}

std::optional<instrument_metric> find_counter(std::string_view name) {
  for (const instrument_metric& each : all) {
    if (each.pass == "counters" && each.name == name) return each;
  }
  if (name.find("__") == std::string_view::npos || !is_plain(name, "_.")) return std::nullopt;
  return counter(name, name.find(".pct") != std::string_view::npos ? "%" : "", 0);
}

}  // namespace gpusweep
