// batch_time, counters, energy and what `explain` makes of them.
#include <nlohmann/json.hpp>

#include "support/gpu.hpp"

namespace gpusweep::test {
namespace {

double figure(const sandbox& box, const std::string& metric, const std::string& where = "1") {
  return box.number("SELECT value FROM results WHERE metric = '" + metric + "' AND " + where);
}

TEST_CASE("explain names each planted fault, and none in its twin") {
  SKIP_WITHOUT_GPU();
  sandbox box;
  REQUIRE(box.run({"run", source_directory() / "examples/faults", "--rounds", "2"}).status == 0);
  words faults;
  for (const auto& row : nlohmann::json::parse(box.run({"explain", "--format", "json"}).out)) {
    const std::string rule = row.at("rule");
    if (std::ranges::count(
            words{"bound", "best_cell", "axis", "few_rounds", "bandwidth_roof", "bimodal"}, rule) ==
        0)
      faults.push_back(row.at("cell").get<std::string>() + " " + rule);
  }
  std::ranges::sort(faults);
  CHECK(faults == words{"kernel=by_column uncoalesced", "kernel=one_block too_few_blocks",
                        "kernel=one_chain latency_bound", "kernel=one_row launch_bound",
                        "kernel=spilling register_spills", "kernel=unpadded bank_conflicts"});
  CHECK(figure(box, "sectors_per_request", "kernel = 'by_column'") == 32);
  CHECK(figure(box, "sectors_per_request", "kernel = 'by_row'") == 4);
  CHECK(figure(box, "static_shared_bytes", "kernel = 'padded'") == 32 * 33 * 4);
  CHECK(figure(box, "spill_bytes", "kernel = 'in_registers'") == 0);
  CHECK(box.number("SELECT max(rounds) FROM results WHERE metric = 'bank_conflicts'") == 1);
}

TEST_CASE("counters follow stages, streams and resets, and an unknown one spoils nothing") {
  SKIP_WITHOUT_GPU();
  sandbox box;
  box.write("k.cu", R"(__global__ void wide(int* mask, int* y) {
  if (mask[threadIdx.x] != 0) y[threadIdx.x * 8] += 1;
  mask[threadIdx.x] = 0;
}
__global__ void narrow(int* y) { y[threadIdx.x] += 1; })");
  const finished ran = run_on_gpu(box, R"(
kernels:
  wide:
    source: k.cu
    threads: 32
    args:
      - {name: mask, type: int*, count: 32, role: inout, fill: 1, reset: true}
      - &y {name: y, type: int*, count: 256, role: inout, fill: 0}
  narrow: {source: k.cu, threads: 32, args: [*y]}
  both: {sequence: [wide, narrow]}
matrix: {kernel: both, streams: [1, 2]}
measure: {rounds: 2, counters: [l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum, no__such.sum, l2_hit_rate]})");
  CHECK(ran.status == 0);
  CHECK_THAT(ran.err, has_text("warning: the device has no counter no__such.sum"));
  const std::string loads = "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum";
  CHECK(figure(box, loads + ":wide", "streams = 1") == 4 + 32);
  CHECK(figure(box, loads + ":narrow", "streams = 1") == 4);
  CHECK(figure(box, loads, "streams = 2") == 2 * 40);
  CHECK(box.number("SELECT count(*) FROM results WHERE metric = 'batch_time'") == 0);
}

TEST_CASE("every plugin gives counters and energy") {
  SKIP_WITHOUT_GPU();
  sandbox box;
  std::string yaml;
  for (const auto& [plugin, axes] : every_plugin()) {
    yaml += fmt::format("---\nname: {0}\nplugin: {0}", plugin) +
            "\nmatrix: {kernel: vector_add, elements: 2^16}"
            "\nmeasure: {rounds: 1, max_samples: 3, counters: sectors_per_request, energy: true}\n";
  }
  const finished ran = run_on_gpu(box, yaml);
  INFO(ran.err);
  CHECK(ran.status == 0);
  CHECK(box.query("SELECT count(*), min(value), max(value) FROM results WHERE metric = "
                  "'sectors_per_request'") == words{"6|16.0|16.0"});
  CHECK(box.number("SELECT count(*) FROM results WHERE metric = 'energy' AND value > 0") == 6);
  CHECK(box.number("SELECT value FROM environment WHERE key = 'idle_power_w'") > 0);
}

TEST_CASE("batch_time is given wherever launches can follow each other") {
  SKIP_WITHOUT_GPU();
  sandbox box;
  CHECK(run_on_gpu(
            box, std::string("matrix: {kernel: vector_add, elements: 2^16, cache: [warm, cold], ") +
                     every_layout + "}" + briefly)
            .status == 0);
  CHECK_THAT(failed_cells(box), Catch::Equals(words{}));
  CHECK(box.query("SELECT cell FROM results WHERE metric = 'batch_time' ORDER BY 1") ==
        box.query(
            "SELECT cell FROM cells WHERE status = 'ok' AND cell NOT LIKE '%cold%' ORDER BY 1"));
}

}  // namespace
}  // namespace gpusweep::test
