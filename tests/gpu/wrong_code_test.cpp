// Wrong kernels that look right at first sight.
#include "support/kernel_cases.hpp"

namespace gpusweep::test {
namespace {

TEST_CASE("products that are right only on positive inputs are wrong, and don't win") {
  SKIP_WITHOUT_GPU();
  kernel_case box("positive-inputs");
  CHECK(box.measure() == 1);
  for (const char* name : {"tail", "row0", "rounded"})
    CHECK_THAT(outcome_of(box, name), has_text("wrong_result: y["));
  box.env["GPUSWEEP_SANITIZER"] = "none";
  CHECK(box.run({"tune", "tune.yaml"}).status == 0);
  CHECK_THAT(box.query("SELECT cell FROM winners").at(0), has_text("TILE=32 "));
}

TEST_CASE("a missing barrier that spoils some launches is wrong") {
  SKIP_WITHOUT_GPU();
  kernel_case box("race");
  CHECK(box.measure() == 1);
  CHECK_THAT(outcome_of(box, "tile_racy"), has_text("wrong_result: "));
  CHECK(outcome_of(box, "tile_ref") == "ok");
}

TEST_CASE("a missing barrier that warps in step would hide is wrong") {
  SKIP_WITHOUT_GPU();
  sandbox box;
  box.write("k.cu", R"(template <bool WAITS> __global__ void k(const float* x, float* y) {
  __shared__ float t[64];
  t[threadIdx.x] = 0;
  if (WAITS) __syncthreads();
  atomicAdd(&t[63 - threadIdx.x], x[threadIdx.x]);
  __syncthreads();
  y[blockIdx.x * 64 + threadIdx.x] = t[threadIdx.x];
})");
  CHECK(run_on_gpu(box, R"(
kernels:
  waits: &k
    source: k.cu
    function: k<true>
    blocks: 16
    threads: 64
    args: [{name: x, type: const float*, count: 64}, {name: y, type: float*, count: 1024, role: out}]
  right: {<<: *k, check: {against: waits}}
  hasty: {<<: *k, function: k<false>, check: {against: waits}}
matrix: {kernel: [right, hasty]})")
            .status == 1);
  CHECK(outcome_of(box, "right") == "ok");
  CHECK_THAT(outcome_of(box, "hasty"), has_text("wrong_result: "));
}

TEST_CASE("a tile that is read before its asynchronous copy's wait is wrong") {
  SKIP_WITHOUT_GPU();
  sandbox box;
  box.write("k.cu", R"(#include <cuda_pipeline.h>
template <int LAST> __global__ void k(const float* x, float* y) {
  __shared__ float tiles[2][64];
  const auto load = [&](int n) {
    if (n < 4) __pipeline_memcpy_async(&tiles[n % 2][threadIdx.x], x + 64 * n + threadIdx.x, 4);
    __pipeline_commit();
  };
  float sum = 0;
  load(0);
  for (int n = 0; n < 4; ++n) {
    load(n + 1);
    if (n < 3) __pipeline_wait_prior(1); else __pipeline_wait_prior(LAST);
    for (const long long start = clock64(); clock64() - start < 20000;) {}
    __syncthreads();
    sum += tiles[n % 2][63 - threadIdx.x];
    __syncthreads();
  }
  y[blockIdx.x * 64 + threadIdx.x] = sum;
})");
  CHECK(run_on_gpu(box, R"(
kernels:
  waits: &k
    source: k.cu
    function: k<0>
    blocks: 16
    threads: 64
    args: [{name: x, type: const float*, count: 256}, {name: y, type: float*, count: 1024, role: out}]
  right: {<<: *k, function: k<1>, check: {against: waits}}
  hasty: {<<: *k, function: k<2>, check: {against: waits}}
matrix: {kernel: [right, hasty]})")
            .status == 1);
  CHECK(outcome_of(box, "right") == "ok");
  CHECK_THAT(outcome_of(box, "hasty"), has_text("lacks a barrier or a wait"));
}

TEST_CASE("a kernel or a host function that lacks a wait for a copy or a stream is wrong") {
  SKIP_WITHOUT_GPU();
  sandbox box;
  fs::copy(source_directory() / "tests/gpu/late_copies", box.path());
  CHECK(box.run({"run", "kernels.yaml"}).status == 1);
  const bool has_bulk_stores =
      !box.query("SELECT 1 FROM environment WHERE key = 'compute_capability' AND 0 + value >= 9")
           .empty();
  words names = {"loads", "by_pointer", "tracked", "bulk", "launcher", "joins"};
  if (has_bulk_stores) names.emplace_back("stores");
  for (const std::string& name : names) {
    CAPTURE(name);
    CHECK(outcome_of(box, name) == "ok");
    CHECK_THAT(outcome_of(box, name + "_hastily"), has_text("lacks a barrier or a wait"));
  }
}

TEST_CASE("a kernel that changes its input is wrong") {
  SKIP_WITHOUT_GPU();
  kernel_case box("writes-const-input");
  CHECK(box.measure() == 1);
  for (const char* name : {"clobber_after", "clamp_input"})
    CHECK_THAT(outcome_of(box, name), has_text("wrong_result: the kernel changed its input x"));
}

TEST_CASE("a kernel that reads what it hasn't written is wrong, unless it declares so") {
  SKIP_WITHOUT_GPU();
  kernel_case box("needs-zeroed-memory");
  CHECK(box.measure() == 1);
  for (const char* name : {"max_into", "imax_into"})
    CHECK_THAT(outcome_of(box, name), has_text("wrong_result: the result depends on what y held"));
  CHECK_THAT(outcome_of(box, "unwritten_scratch"), has_text("depends on what t held"));
  box.edit("e.yaml", "role: scratch", "role: scratch, fill: 0");
  CHECK(box.run({"run", "e.yaml", "--only=kernel=unwritten_scratch"}).status == 0);
}

TEST_CASE("a kernel that reads shared memory which it hasn't written is wrong") {
  SKIP_WITHOUT_GPU();
  sandbox box;
  box.write("k.cu", R"(template <int READ, int SIZE> __global__ void k(const float* x, float* y) {
  __shared__ volatile float t[SIZE];
  t[threadIdx.x] = x[blockIdx.x * 64 + threadIdx.x];
  __syncthreads();
  float most = t[threadIdx.x];
  for (int i = 0; i < READ; ++i) most = fmaxf(most, t[i < 64 ? i : SIZE - 1]);
  y[blockIdx.x * 64 + threadIdx.x] = most;
}
void calls(const float* x, float* y) { k<65, 128><<<16, 64>>>(x, y); })");
  CHECK(run_on_gpu(box, R"(
kernels:
  right: &k
    source: k.cu
    function: k<64, 128>
    blocks: 16
    threads: 64
    args: &a [{name: x, type: const float*, count: 1024}, {name: y, type: float*, count: 1024, role: out}]
  near: {<<: *k, function: "k<65, 128>"}
  far: {<<: *k, function: "k<65, 12000>"}
  called: {source: k.cu, call: calls, args: *a}
matrix: {kernel: [right, near, far, called]})")
            .status == 1);
  CHECK_THAT(outcome_of(box, "right"), has_text("ok"));
  for (const char* name : {"near", "far", "called"}) {
    CAPTURE(name);
    CHECK_THAT(outcome_of(box, name), has_text("wrong_result: the kernel reads shared memory"));
  }
}

TEST_CASE("a reference of zeros or infinities, or a huge tolerance, verifies nothing") {
  SKIP_WITHOUT_GPU();
  kernel_case box("degenerate-reference");
  box.measure();
  CHECK(box.query("SELECT cell FROM cells WHERE status = 'ok' AND coalesce(detail, '') NOT LIKE "
                  "'unverified%'")
            .empty());
  CHECK_THAT(detail_of(box, "tiny_zero_atol"), has_text("unverified: the tolerance is larger"));
}

TEST_CASE("a change that skips work has changed its output, and a harmless one hasn't") {
  SKIP_WITHOUT_GPU();
  kernel_case box("wrong-but-faster");
  REQUIRE(box.shell(std::string("git init -q && git add k.* && ") + commit_all).status == 0);
  const words against{"run", "k.yaml", "--against", "HEAD", "--margin", "90%"};
  box.edit("k.cu", "x[(i + k) % n]", "x[(i + TAPS - 1 - k) % n]");
  const finished harmless = box.run(against);
  CHECK(harmless.status == 0);
  CHECK_THAT(harmless.out, !has_text("unverified"));
  box.edit("k.cu", "TAPS 64", "TAPS 32");
  const finished skipping = box.run(against);
  CHECK(skipping.status == 1);
  CHECK_THAT(skipping.out, has_text("output_changed") && !has_text("improved"));
}

TEST_CASE("without a check, a variant must have the default cell's outputs") {
  SKIP_WITHOUT_GPU();
  kernel_case box("wrong-but-faster");
  box.env["GPUSWEEP_SANITIZER"] = "none";
  box.edit("k.cu", "#define TAPS 64", "");
  box.edit("k.yaml", "extent:", "defines: {TAPS: 64}\n    extent:");
  box.edit("k.yaml", "2^22}",
           "2^20, TAPS: [32, 64], threads: [128, 256]}\ntune: {over: [TAPS, "
           "threads]}");
  CHECK(box.run({"tune", "k.yaml"}).status == 0);
  CHECK(box.query("SELECT DISTINCT json_extract(params, '$.TAPS'), status FROM cells ORDER BY 1") ==
        words{"32|wrong_result", "64|ok"});
}

TEST_CASE(
    "the sanitizer finds a race, a stray read and an uninitialised one that change no output") {
  SKIP_WITHOUT_GPU();
  sandbox box;
  box.write("k.cu", R"(template <int FAULT> __global__ void k(const float* x, float* y, float* t) {
  __shared__ volatile float same[64];
  const unsigned i = threadIdx.x;
  same[i] = 1;
  if (FAULT != 1) __syncthreads();
  const float ignored = same[63 - i] + (FAULT == 2 ? x[i + 1] : 0) + (FAULT == 3 ? t[i] : 0);
  y[i] = x[i] + (ignored == 12345.F ? 1 : 0);
})");
  CHECK(run_on_gpu(box, R"(
kernels:
  fine: &k
    source: k.cu
    function: k<0>
    threads: 64
    args: [{name: x, type: const float*, count: 64}, {name: y, type: float*, count: 64, role: out},
           {name: t, type: float*, count: 64, role: scratch}]
  races: {<<: *k, function: k<1>}
  strays: {<<: *k, function: k<2>}
  peeks: {<<: *k, function: k<3>}
matrix: {kernel: [fine, races, strays, peeks]}
measure: {sanitize: true})")
            .status == 1);
  CHECK(outcome_of(box, "fine") == "ok");
  CHECK_THAT(outcome_of(box, "races"), has_text("wrong_result: compute-sanitizer's racecheck"));
  CHECK_THAT(outcome_of(box, "strays"), has_text("wrong_result: compute-sanitizer's memcheck"));
  CHECK_THAT(outcome_of(box, "peeks"), has_text("wrong_result: compute-sanitizer's initcheck"));
  CHECK(box.query("SELECT DISTINCT kernel FROM results WHERE value IS NOT NULL") == words{"fine"});
}

}  // namespace
}  // namespace gpusweep::test
