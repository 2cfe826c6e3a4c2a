#include "support/gpu.hpp"

namespace gpusweep::test {
namespace {

TEST_CASE("every isolation runs both kernels, and verifies the neighbour too") {
  SKIP_WITHOUT_GPU();
  sandbox box;
  box.write("k.cu", "__global__ void k(int* y) { y[threadIdx.x] = threadIdx.x + WRONG; }");
  run_on_gpu(box, R"(
plugin: sharing
kernels:
  plain: &k {source: k.cu, function: k, options: [-DWRONG=0], blocks: 1, threads: 32, args: [{name: y, type: int*, count: 32, role: out}]}
  right: {<<: *k, check: {against: plain}}
  wrong: {<<: *k, options: [-DWRONG=1], check: {against: plain}}
matrix: {elements: 4096, memory: pinned, isolation: [stream, priority, process, partition], neighbour: [right, wrong]}
measure: {rounds: 1, max_samples: 10})");
  const std::string able = " NOT (status = 'unsupported' AND cell LIKE '%partition%')";
  CHECK(box.query(
            "SELECT DISTINCT cell LIKE '%wrong%', status, substr(detail, 1, 13) FROM cells WHERE" +
            able + " ORDER BY 1") == words{"0|ok|NULL", "1|wrong_result|the neighbour"});
  CHECK(box.number("SELECT count(*) FROM results WHERE metric = 'neighbour_rate' AND value > 0") ==
        box.number("SELECT count(*) FROM cells WHERE status = 'ok'"));
}

TEST_CASE("a frame longer than its period is an overload, and one past its deadline a miss") {
  SKIP_WITHOUT_GPU();
  sandbox box;
  run_on_gpu(box,
             "plugin: sharing\nmatrix: {kernel: spin, duration: 1ms, grid: 1x32, deadline: 900us, "
             "period: [500us, 5ms]}\nmeasure: {rounds: 1, max_samples: 40}");
  CHECK(box.query("SELECT substr(detail, 1, 8) FROM cells WHERE status = 'error'") ==
        words{"overload"});
  CHECK(box.number("SELECT value FROM results WHERE metric = 'deadline_misses'") == 100);
  CHECK(box.number("SELECT count(*) FROM series_values WHERE value > 1000") == 40);
}

TEST_CASE("a timeline shows the frames and the neighbour") {
  SKIP_WITHOUT_GPU();
  sandbox box;
  run_on_gpu(box,
             "plugin: sharing\nmatrix: {kernel: copy, isolation: stream}\n"
             "measure: {rounds: 1, max_samples: 5, timeline: true}");
  CHECK_THAT(box.run({"timeline", "1"}).out, has_text("copy") && has_text("spin"));
}

}  // namespace
}  // namespace gpusweep::test
