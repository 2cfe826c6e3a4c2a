// Existing programs and parts, with the real driver and CUPTI.
#include "support/gpu.hpp"
#include "support/programs.hpp"
#include "support/toolkit.hpp"

namespace gpusweep::test {
namespace {

// Its kernels spin for 50 and 200 us by the device's own clock.
const char* const spinning_source = R"(
__device__ void spin(unsigned long long nanoseconds) {
  unsigned long long start, now;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(start));
  do asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now)); while (now - start < nanoseconds);
}
__global__ void brief() { spin(50000); }
namespace app { template <int N> __global__ void slow() { spin(N); } }

int main() {
  for (int i = 0; i < 20000; ++i) brief<<<1, 1>>>();
  for (int i = 0; i < 3; ++i) app::slow<200000><<<1, 1>>>();
  return cudaDeviceSynchronize();
}
)";

double traced_value(const sandbox& box, const std::string& metric) {
  return box.number("SELECT coalesce(max(value), 0) FROM results WHERE metric = '" + metric + "'");
}

TEST_CASE("trace counts and times each kernel of an unchanged CUDA program") {
  SKIP_WITHOUT_GPU();
  sandbox box;
  box.write("app.cu", spinning_source);
  const finished done = run_on_gpu(
      box, program_experiment(
               fmt::format("files: app.cu, build: [{}, app.cu, -o, app], run: ./app, trace: true",
                           json_quote(sdk::toolkit_roots().at(0) + "/bin/nvcc")),
               "", "rounds: 2, timeout: 5min"));
  INFO(done.err);
  CHECK(done.status == 0);
  CHECK(traced_value(box, "launches") == 20003);
  CHECK(traced_value(box, "launches:app::slow<200000>") == 3);
  CHECK(traced_value(box, "traced_time:brief") >= 49);
  CHECK(traced_value(box, "traced_time:app::slow<200000>") >= 199);
  CHECK(traced_value(box, "traced_time:brief") <
        traced_value(box, "traced_time:app::slow<200000>"));
}

TEST_CASE("a program on a GPU target inherits neither eager loading nor the worker's core") {
  SKIP_WITHOUT_GPU();
  sandbox box;
  const std::string settings =
      "echo ${CUDA_MODULE_LOADING:-unset} ${CUDA_INJECTION64_PATH:-unset}; nproc";
  box.write_script("app", "(" + settings + ") >\"$1\"");
  CHECK(run_on_gpu(box, program_experiment(fmt::format("files: app, run: [./app, {}]",
                                                       json_quote(box.path("seen").string()))))
            .status == 0);
  CHECK(read(box.path("seen")) == box.shell(settings).out);
}

TEST_CASE("each stage of a sequence has its own traced time, launched and as a graph") {
  SKIP_WITHOUT_GPU();
  sandbox box;
  box.write("app.cu", spinning_source);
  const finished done = run_on_gpu(box, R"(plugin: roundtrip
kernels:
  first: {source: app.cu, function: brief}
  second: {source: app.cu, function: 'app::slow<200000>'}
  both: {sequence: [first, second]}
matrix: {kernel: both, grid: 1x1, dispatch: [launch, graph], streams: [default, 2]}
measure: {rounds: 1})");
  INFO(done.err);
  CHECK(done.status == 0);
  CHECK(box.query("SELECT metric, count(*), min(value) >= 49, min(value) >= 199 FROM results "
                  "WHERE metric LIKE '%:%' GROUP BY 1") ==
        words{"traced_time:first|4|1|0", "traced_time:second|4|1|1"});
}

}  // namespace
}  // namespace gpusweep::test
