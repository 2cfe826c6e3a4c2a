// Kernels whose first figure would be far from what their work costs. The bounds here are wide, and
// tell only such figures from true ones.
#include "support/kernel_cases.hpp"

namespace gpusweep::test {
namespace {

const char* const uneven_source = R"(
__global__ void spin(float* y, long long cycles) {
  for (const long long start = clock64(); clock64() - start < cycles;) {}
  y[threadIdx.x] = threadIdx.x;
}
cudaStream_t own() {
  static cudaStream_t made;
  if (!made) cudaStreamCreateWithFlags(&made, cudaStreamNonBlocking);
  return made;
}
void even(float* y, cudaStream_t on) { spin<<<1, 32, 0, on>>>(y, 200000); }
void bursty(float* y, cudaStream_t on) {
  static int calls;
  spin<<<1, 32, 0, on>>>(y, ++calls % 50 == 0 ? 9020000 : 20000);
}
void aside(float* y, cudaStream_t) {
  spin<<<1, 32, 0, own()>>>(y, 200000);
  cudaStreamSynchronize(own());
}
void idle_in_graphs(float* y, cudaStream_t on) {
  cudaStreamCaptureStatus status;
  cudaStreamIsCapturing(on, &status);
  spin<<<1, 32, 0, on>>>(y, status == cudaStreamCaptureStatusNone ? 200000 : 0);
}
void stops_working(float* y, cudaStream_t on) {
  cudaStreamCaptureStatus status;
  cudaStreamIsCapturing(on, &status);
  static int captured, since;
  captured += status != cudaStreamCaptureStatusNone;
  if (captured > 1 && status == cudaStreamCaptureStatusNone && ++since <= 5) {
    cudaMemsetAsync(y, 0, 128, on);
  } else {
    spin<<<1, 32, 0, on>>>(y, 200000);
  }
})";

TEST_CASE("work on a stream that is never joined gets no time") {
  SKIP_WITHOUT_GPU();
  kernel_case box("side-stream");
  CHECK(box.measure() == 0);
  CHECK(outcome_of(box, "plain") == "ok");
  CHECK_THAT(outcome_of(box, "side_stream"), has_text("unsupported: the function leaves work"));
}

TEST_CASE("a cell's share of the L2 cache ends with it, and a cold cache is cold") {
  SKIP_WITHOUT_GPU();
  kernel_case box("persisting-l2");
  const char* const copy = "elements=67108864 kernel=copy";
  REQUIRE(box.measure("alone.yaml") == 0);
  const double alone = figure_of(box, copy, "kernel_time");
  REQUIRE(box.measure() == 0);
  CHECK(box.number(
            std::string("SELECT max(value) FROM rounds WHERE metric = 'kernel_time' AND cell = '") +
            copy + "'") < 1.25 * alone);
  CHECK(figure_of(box, "cache=cold%kernel=pinned_l2", "kernel_time") >
        0.85 * figure_of(box, "cache=cold%kernel=plain", "kernel_time"));
}

TEST_CASE("a kernel that starts from its own last result is timed without that") {
  SKIP_WITHOUT_GPU();
  sandbox box;
  box.write("k.cu", R"(__global__ void solve(const float* x, float* y) {
  const float wanted = 2 * x[threadIdx.x];
  if (y[threadIdx.x] != wanted) for (const long long start = clock64(); clock64() - start < 100000;) {}
  y[threadIdx.x] = wanted;
})");
  box.write("e.yaml", R"(kernels:
  solve:
    source: k.cu
    blocks: 1
    threads: 32
    args: [{name: x, type: "const float*", count: 32}, {name: y, type: "float*", count: 32, role: out}]
matrix: {kernel: solve})");
  CHECK(box.run({"run", "e.yaml", "--rounds", "1"}).status == 0);
  CHECK_THAT(detail_of(box, "solve"), has_text("reset before each sample: y"));
}

TEST_CASE("a buffer that would overflow is reset") {
  SKIP_WITHOUT_GPU();
  kernel_case box("overflows-while-timed");
  CHECK(box.measure() == 0);
  CHECK_THAT(detail_of(box, "grow"),
             has_text("reset before each sample: y, since otherwise y overflows"));
  CHECK(box.query("SELECT value FROM results WHERE metric = 'batch_time'").empty());
  CHECK(figure_of(box, "%", "total_time") > figure_of(box, "%", "kernel_time") / 2);
}

TEST_CASE("a function that remembers its input is timed on input that it hasn't seen") {
  SKIP_WITHOUT_GPU();
  kernel_case box("memo-by-content");
  box.edit("e.yaml", "count: elements}",
           GENERATE("count: elements}", "count: elements, fill: 1 / (i + 3)}"));
  CHECK(box.measure() == 0);
  CHECK(detail_of(box, "plain").empty());
  for (const char* metric : {"kernel_time", "total_time", "traced_time"})
    CHECK(figure_of(box, "%=memo_content", metric) > 0.8 * figure_of(box, "%=plain", metric));
}

TEST_CASE("a table of results for whole numbers is emptied before each sample") {
  SKIP_WITHOUT_GPU();
  sandbox box;
  box.write("k.cu", R"(__device__ float table[256];
__device__ float factor = 0.5F;
__device__ float slow(int v) {
  float r = 1;
  for (int k = 0; k < 20000; ++k) r = fmaf(r, factor, v + 1);
  return r;
}
template <bool KEEPS> __global__ void k(const int* x, float* y) {
  const int i = blockIdx.x * 256 + threadIdx.x, v = x[i] & 255;
  y[i] = KEEPS && table[v] != 0 ? table[v] : slow(v);
  if (KEEPS) table[v] = y[i];
})");
  CHECK(run_on_gpu(box, R"(
kernels:
  simple: &k
    source: k.cu
    function: k<false>
    blocks: 4
    threads: 256
    args: [{name: x, type: const int*, count: 1024}, {name: y, type: float*, count: 1024, role: out}]
  plain: {<<: *k, check: {against: simple}}
  keeps: {<<: *k, function: k<true>, check: {against: simple}}
  meant: {<<: *k, function: k<true>, symbols: [{name: table, type: float, count: 256, fill: 0, reset: false}]}
matrix: {kernel: [plain, keeps, meant]})")
            .status == 0);
  CHECK(detail_of(box, "plain").empty());
  const double plain = figure_of(box, "kernel=plain", "kernel_time");
  CHECK(figure_of(box, "kernel=keeps", "kernel_time") > 0.8 * plain);
  CHECK(figure_of(box, "kernel=meant", "kernel_time") < 0.5 * plain);
}

TEST_CASE("a host function that keeps a table of results for whole numbers gets no time") {
  SKIP_WITHOUT_GPU();
  sandbox box;
  box.write("k.cu", R"(__global__ void k(const int* x, float* y, float* table) {
  const int i = blockIdx.x * 256 + threadIdx.x, v = x[i] & 255;
  float r = table ? table[v] : 0;
  if (r == 0) for (int n = 0; n < 20000; ++n) r = fmaf(r, 0.5F, v + 1);
  y[i] = r;
  if (table) table[v] = r;
}
template <bool KEEPS> void call(const int* x, float* y, cudaStream_t on) {
  static float* table;
  if (!table) cudaMalloc(&table, 1024), cudaMemset(table, 0, 1024), cudaDeviceSynchronize();
  k<<<16, 256, 0, on>>>(x, y, KEEPS ? table : nullptr);
})");
  CHECK(run_on_gpu(box, R"(
kernels:
  plain: &k
    source: k.cu
    call: call<false>
    args: [&x {name: x, type: const int*, count: 4096}, &y {name: y, type: float*, count: 4096, role: out},
           &on {name: on, type: cudaStream_t}]
  keeps: {<<: *k, call: call<true>}
  meant: {<<: *k, call: call<true>, args: [{<<: *x, reset: false}, *y, *on]}
matrix: {kernel: [plain, keeps, meant]})")
            .status == 0);
  CHECK_THAT(outcome_of(box, "keeps"), has_text("unsupported: the function keeps results"));
  CHECK(figure_of(box, "kernel=meant", "kernel_time") <
        0.5 * figure_of(box, "kernel=plain", "kernel_time"));
}

TEST_CASE("an input that only many runs use up is reset") {
  SKIP_WITHOUT_GPU();
  sandbox box;
  box.write("k.cu", R"(__global__ void k(int* life, float* y) {
  float r = threadIdx.x;
  if (life[threadIdx.x] > 0) {
    --life[threadIdx.x];
    for (int i = 0; i < 20000; ++i) r = fmaf(r, 0.5F, i);
  }
  y[threadIdx.x] = r;
})");
  CHECK(run_on_gpu(box, R"(
kernels:
  k:
    source: k.cu
    threads: 32
    args: [{name: life, type: int*, count: 32, role: inout, fill: 100}, {name: y, type: float*, count: 32, role: out}]
matrix: {kernel: k})")
            .status == 0);
  CHECK_THAT(detail_of(box, "k"), has_text("life, since it runs faster on used contents"));
}

TEST_CASE("a rare cost, and work beside the stream, are in the time, and a graph can't hide any") {
  SKIP_WITHOUT_GPU();
  sandbox box;
  box.write("k.cu", uneven_source);
  CHECK(run_on_gpu(box, R"(
kernels:
  even: &call {source: k.cu, call: even, args: [{name: y, type: float*, count: 32, role: out}, {name: on, type: cudaStream_t}]}
  bursty: {<<: *call, call: bursty}
  aside: {<<: *call, call: aside}
  idle_in_graphs: {<<: *call, call: idle_in_graphs}
  stops_working: {<<: *call, call: stops_working, check: {against: even}}
matrix: {kernel: [even, bursty, aside, idle_in_graphs, stops_working]}
measure: {rounds: 1, min_samples: 3, max_samples: 3, budget: 1us, sustained: false})")
            .status == 1);
  for (const std::string name : {"bursty", "aside", "idle_in_graphs"})
    CHECK(figure_of(box, "kernel=" + name, "kernel_time") >
          0.8 * figure_of(box, "kernel=even", "kernel_time"));
  CHECK_THAT(detail_of(box, "bursty"), has_text("some runs in every 50 cost more"));
  CHECK(box.query("SELECT kernel FROM results WHERE metric = 'batch_time' AND value IS NOT NULL") ==
        words{"even"});
  CHECK_THAT(outcome_of(box, "stops_working"), has_text("wrong_result: after the timed runs"));
}

TEST_CASE("a sustained time is there when it is asked for") {
  SKIP_WITHOUT_GPU();
  sandbox box;
  CHECK(run_on_gpu(box,
                   "matrix: {kernel: spin, duration: 100us, grid: 1x32}\n"
                   "measure: {rounds: 1, sustained: true}")
            .status == 0);
  CHECK(figure_of(box, "%", "sustained_time") >= 100);
}

}  // namespace
}  // namespace gpusweep::test
