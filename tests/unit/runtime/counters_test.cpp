#include <cmath>

#include "model/pass.hpp"
#include "sdk/counters/profiler.hpp"
#include "sdk/cupti/library.hpp"
#include "sdk/jit/ptx/stack_frames.hpp"
#include "support/catch.hpp"

namespace gpusweep::test {
namespace {

double value_of(const std::string& metric, const std::vector<sdk::counter_readings>& kernels) {
  sdk::counter_formula formula{};
  REQUIRE(sdk::find_formula(
      metric, [&](const std::string& name) { return kernels[0].contains(name); }, formula));
  return formula.value_of(transformed(kernels, [](const auto& each) { return &each; }));
}

TEST_CASE("over several kernels, counts add up and rates are weighted") {
  const std::string sectors = "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum";
  const std::string requests = "l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum";
  const std::string warps = "sm__warps_active.avg.pct_of_peak_sustained_active";
  const std::string time = "gpu__time_duration.sum";
  const std::vector<sdk::counter_readings> two{{{"dram__bytes_read.sum", 100},
                                                {sectors, 40},
                                                {requests, 10},
                                                {warps, 80},
                                                {time, 3},
                                                {"a__b.max", 7}},
                                               {{"dram__bytes_read.sum", 20},
                                                {sectors, 960},
                                                {requests, 30},
                                                {warps, 20},
                                                {time, 1},
                                                {"a__b.max", 5}}};
  CHECK(value_of("dram_read_bytes", two) == 120);
  CHECK(value_of("sectors_per_request", two) == 25);
  CHECK(value_of("achieved_occupancy", two) == 65);
  CHECK(value_of(sectors, two) == 1000);
  CHECK(value_of("a__b.max", two) == 7);
  CHECK(std::isnan(value_of("sectors_per_request", {{{sectors, 0}, {requests, 0}}})));
  CHECK(value_of("dram_read_bytes", {{{"lts__d_sectors_fill_sysmem.sum", 10}}}) == 320);
}

TEST_CASE("the memory's share is that of each kernel's busiest unit") {
  const std::string cache = "lts__t_sectors.avg.pct_of_peak_sustained_elapsed";
  const std::string memory = "gpu__dram_throughput.avg.pct_of_peak_sustained_elapsed";
  const std::string time = "gpu__time_duration.sum";
  CHECK(value_of("memory_throughput_share", {{{cache, 80}, {memory, 10}, {time, 1}},
                                             {{cache, 20}, {memory, 60}, {time, 1}}}) == 70);
  CHECK(value_of("memory_throughput_share", {{{cache, 80}, {time, 1}}}) == 80);
}

// CUPTI's own tables say what each chip has, and need no device.
TEST_CASE("every friendly name has a counter on every architecture") {
#if !__has_include(<cupti_range_profiler.h>)
  SKIP_UNLESS(false, "no cupti_range_profiler.h");
#endif
  std::vector<std::string> names{"smsp__inst_executed.sum", "smsp__inst_executed", "no__such.sum"};
  for (const instrument_metric& each : instrument_metrics()) {
    if (each.pass == "counters") names.emplace_back(each.name);
  }
  for (const char* chip :
       {"TU104", "GA100", "GA10B", "AD102", "GH100", "GB100", "GB202", "GB10B"}) {
    CAPTURE(chip);
    const sdk::counter_set set(chip, names);
    CHECK(set.unknown() == std::vector<std::string>{"smsp__inst_executed", "no__such.sum"});
    CHECK(set.formulas().size() == names.size() - 2);
  }
  const int insufficient_privileges = 35;
  CHECK_THROWS_WITH(sdk::check_cupti(insufficient_privileges),
                    has_text("INSUFFICIENT_PRIVILEGES; run as root, or"));
}

TEST_CASE("a kernel's own local arrays are not taken for spills") {
  const std::string ptx = R"(.func helper(
) {
	.local .align 4 .b8 	__local_depot0[28];
}
.visible .entry k2(
) {
	.local .align 16 .b8 	__local_depot1[512];
}
.visible .entry k(
) {
	.local .align 4 .b8 	__local_depot2[128];
	st.local.f32 	[%rd1+4], %f1;
})";
  CHECK(sdk::declared_stack_bytes(ptx, "k") == 28 + 128);
}

}  // namespace
}  // namespace gpusweep::test
