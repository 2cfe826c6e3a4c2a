#include "support/gpu.hpp"

namespace gpusweep::test {
namespace {

TEST_CASE("every kernel is right under every memory mode and stream layout") {
  SKIP_WITHOUT_GPU();
  sandbox box;
  CHECK(run_on_gpu(box, read(source_directory() / "tests/gpu/everything.yaml")).status == 0);
  CHECK_THAT(failed_cells(box), Catch::Equals(words{}));
  CHECK(box.number("SELECT count(*) FROM cells") == 12 * 2 * 9 * 3);
}

TEST_CASE("every kernel is right on odd grids and sizes") {
  SKIP_WITHOUT_GPU();
  sandbox box;
  CHECK(run_on_gpu(box, R"(
matrix:
  kernel: [write_index, copy, vector_add, matrix_add, fma, reduce_tree, reduce_in_place, reduce_serial,
           stencil, matmul]
  elements: [1, 7, 10007]
  grid: [1x1, 3x20, 2/sm x auto, auto x 1000, {blocks: auto, threads: [16, 8]},
         {blocks: [3, 5, 2], threads: [7, 3, 2]}, {blocks: [64, 64], threads: [16, 16]}]
measure: {rounds: 1, max_samples: 2}
)")
            .status == 0);
  CHECK_THAT(failed_cells(box), Catch::Equals(words{}));
  CHECK(box.number("SELECT count(*) FROM cells") == 196);
  CHECK(box.query("SELECT resolved_blocks, resolved_threads FROM cells "
                  "WHERE cell = 'elements=10007 kernel=stencil threads=16,8'") ==
        words{"7,13|16,8"});
}

TEST_CASE("what exceeds the device is unsupported, and the rest goes on") {
  SKIP_WITHOUT_GPU();
  sandbox box;
  CHECK(run_on_gpu(box, R"(
matrix:
  case: [{threads: 2048}, {shared_bytes: 1MiB}, {elements: 2^40}, {streams: 2, stream_kind: per_thread},
         {shared_bytes: 48KiB}, {stream_kind: per_thread}, {streams: 130, elements: 100}, {cache: cold},
         {streams: 3, priorities: staggered}]
)")
            .status == 0);
  CHECK(box.query("SELECT cell FROM cells WHERE status != 'ok' ORDER BY 1") ==
        words{"elements=1099511627776", "shared_bytes=1048576", "stream_kind=per_thread streams=2",
              "threads=2048"});
}

TEST_CASE("metrics are consistent with the work done") {
  SKIP_WITHOUT_GPU();
  sandbox box;
  REQUIRE(run_on_gpu(box,
                     "matrix: {kernel: [vector_add, spin], duration: 100us}\n"
                     "measure: {rounds: 1, min_samples: 5, max_samples: 5}")
              .status == 0);
  const auto value = [&](const std::string& kernel, const std::string& metric) {
    return box.number("SELECT value FROM results WHERE kernel = '" + kernel + "' AND metric = '" +
                      metric + "'");
  };
  // y += x moves 12 bytes and does one addition for each element.
  const double nanoseconds = 1e3 * value("vector_add", "kernel_time");
  CHECK(value("vector_add", "bandwidth") * nanoseconds == Approx(12 * 1048576).epsilon(1e-4));
  CHECK(value("vector_add", "flops") * nanoseconds == Approx(1048576).epsilon(1e-4));
  CHECK(value("spin", "kernel_time") >= 99);
  CHECK(value("spin", "total_time") >= 99);
  CHECK(box.number("SELECT count(*) FROM results WHERE kernel = 'spin' AND metric = 'bandwidth'") ==
        0);
  CHECK(box.number("SELECT value FROM environment WHERE key = 'sm_count'") >= 1);
}

}  // namespace
}  // namespace gpusweep::test
