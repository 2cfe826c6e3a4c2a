// What binds a kernel, from made-up figures of a made-up device.
#include "explain/roofline.hpp"
#include "explain/rules.hpp"
#include "support/catch.hpp"
#include "support/made_up_cells.hpp"

namespace gpusweep::test {
namespace {

// 100 us on 1,000 blocks of 256 threads, with all units nearly idle unless `changes` say otherwise.
std::string verdict_on(figure_map changes, const std::string& blocks = "1000",
                       bool has_counters = true) {
  const fact_map facts = made_up_device();
  changes.insert({{"kernel_time", 100}, {"bandwidth", 100}, {"occupancy", 100}, {"registers", 32}});
  if (has_counters) changes.insert({{"sm_throughput_share", 20}, {"memory_throughput_share", 10}});
  const cell_record cell = made_up_cell("kernel=k", changes, blocks);
  const experiment_results all({&cell}, facts);
  std::string text = name_of(place_on_roofline(all.cells().front(), all).value().by);
  for (const finding& each : rules::kernel_faults(all, {})) text += " " + each.rule;
  return text;
}

TEST_CASE("a cell is bound by the unit that is busy, or by why none is") {
  CHECK(verdict_on({{"bandwidth", 900}}) == "memory");
  CHECK(verdict_on({{"flops", 9000}}, "1000", false) == "arithmetic");
  CHECK(verdict_on({{"sm_throughput_share", 90}}) == "arithmetic");
  CHECK(verdict_on({{"sm_throughput_share", 90}, {"memory_throughput_share", 88}}) == "memory");
  CHECK(verdict_on({}) == "latency latency_bound");
  CHECK(verdict_on({{"sm_throughput_share", 50}}) == "latency");
  CHECK(verdict_on({}, "1000", false) == "unknown");
  CHECK(verdict_on({}, "4") == "too_few_blocks too_few_blocks");
  CHECK(verdict_on({{"kernel_time", 5}, {"batch_time", 2}, {"spill_bytes", 64}}, "4") ==
        "launch launch_bound");
}

TEST_CASE("a fault is named only where its evidence is clear, and then explains the idle units") {
  CHECK(verdict_on({{"sectors_per_request", 32}, {"sector_efficiency", 12.5}}) ==
        "latency uncoalesced");
  CHECK(verdict_on({{"sectors_per_store", 32}}) == "latency uncoalesced");
  CHECK(verdict_on({{"bank_conflicts", 500'000}, {"memory_throughput_share", 55}}) ==
        "latency bank_conflicts");
  // The counters deny that shared memory is so busy, and that so few warps fit.
  CHECK(verdict_on({{"bank_conflicts", 500'000}}) == "latency latency_bound");
  CHECK(verdict_on({{"occupancy", 12.5}, {"achieved_occupancy", 90}}) == "latency latency_bound");
  CHECK(verdict_on({{"spill_bytes", 128}}, "1000", false) == "unknown register_spills");
  CHECK(verdict_on({{"occupancy", 12.5}, {"registers", 200}}) == "latency occupancy_limit");
  CHECK(verdict_on({{"kernel_time", 10}, {"bandwidth", 2000}}) == "memory fits_in_l2");

  const std::pair<const std::string, double> busy{"bandwidth", 900};
  // Wide loads, and a load that all threads share.
  CHECK(verdict_on({busy, {"sectors_per_request", 16}, {"sector_efficiency", 100}}) == "memory");
  CHECK(verdict_on({busy, {"sectors_per_request", 1}, {"sector_efficiency", 12.5}}) == "memory");
  CHECK(verdict_on({busy, {"bank_conflicts", 14'000}, {"spill_bytes", 8}, {"occupancy", 25}}) ==
        "memory");
  CHECK(verdict_on({{"kernel_time", 10}, {"bandwidth", 900}, {"dram_read_bytes", 5e6}}) ==
        "memory");
}

}  // namespace
}  // namespace gpusweep::test
