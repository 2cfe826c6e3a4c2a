// Mistakes that would otherwise give a plausible figure, or a failure with no cause.
#include "support/gpu.hpp"
#include "support/own_kernels.hpp"

namespace gpusweep::test {
namespace {

double time_of(const sandbox& box, const std::string& kernel) {
  return box.number("SELECT value FROM results WHERE metric = 'kernel_time' AND kernel = '" +
                    kernel + "'");
}

TEST_CASE("a kernel that uses up its input is timed on fresh contents") {
  SKIP_WITHOUT_GPU();
  sandbox box;
  box.write("k.cu", R"(__global__ void step(int* mask) {
  if (mask[0] == 0) return;
  mask[0] = 0;
  for (const long long start = clock64(); clock64() - start < 1000000;) {}
})");
  CHECK(run_on_gpu(box, R"(
kernels:
  found: &k {source: k.cu, function: step, threads: 1, args: [&mask {name: mask, type: int*, count: 1, role: inout, fill: 1}]}
  refused: {<<: *k, args: [{<<: *mask, reset: false}]}
  idle: {<<: *k, args: [{<<: *mask, fill: 0}]}
matrix: {kernel: [found, refused, idle], memory: device})")
            .status == 0);
  CHECK_THAT(detail_of(box, "found"),
             has_text("reset before each sample: mask, since it runs faster on used contents"));
  CHECK_THAT(detail_of(box, "idle"), !has_text("reset"));
  CHECK(time_of(box, "found") > 10 * time_of(box, "refused"));
}

TEST_CASE("an output that is mostly unwritten is reported, with or without a check") {
  SKIP_WITHOUT_GPU();
  sandbox box;
  box.write("k.cu", "__global__ void k(int* y) { y[blockIdx.x * blockDim.x + threadIdx.x] = -1; }");
  CHECK(run_on_gpu(box, R"(
kernels:
  unchecked: &k {source: k.cu, function: k, args: [&y {name: y, type: int*, count: elements, role: out}]}
  checked: {<<: *k, check: {against: unchecked}}
  meant: {<<: *k, args: [{<<: *y, partial: true}]}
  covered: {<<: *k, extent: elements}
matrix: {kernel: [unchecked, checked, meant, covered], elements: 2^20, threads: 256})")
            .status == 1);
  const auto reported = has_text("wrong_result: only 256 of the 1048576 values of y are written");
  CHECK_THAT(outcome_of(box, "unchecked"), reported);
  CHECK_THAT(outcome_of(box, "checked"), reported);
  CHECK(outcome_of(box, "meant") == "ok");
  CHECK(outcome_of(box, "covered") == "ok");
}

TEST_CASE("a rate that the device can't reach is questioned") {
  SKIP_WITHOUT_GPU();
  sandbox box;
  box.write("k.cu", R"(__global__ void k(const float* x, float* y) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  y[i] += x[i];
})");
  const finished ran = run_on_gpu(box, R"(
kernels:
  k:
    source: k.cu
    parameters: [share]
    extent: elements / share
    args: [{name: x, type: const float*, count: elements}, {name: y, type: float*, count: elements, role: inout}]
matrix: {kernel: k, elements: 2^26, threads: 256, share: [1, 16]})");
  CHECK(box.query("SELECT json_extract(params, '$.share') FROM cells WHERE detail LIKE "
                  "'%questioned: its bandwidth is beyond%'") == words{"16"});
  CHECK_THAT(ran.out, has_text("questioned"));
}

TEST_CASE("a bfloat16 that is given as half is checked as bfloat16") {
  SKIP_WITHOUT_GPU();
  sandbox box;
  box.write("k.cu", R"(#include <cuda_bf16.h>
__global__ void k(const __nv_bfloat16* x, __nv_bfloat16* y, float factor) {
  y[threadIdx.x] = __float2bfloat16(factor * __bfloat162float(x[threadIdx.x]));
})");
  CHECK(run_on_gpu(box, R"(
kernels:
  simple: &k
    source: k.cu
    function: k
    threads: 256
    args: [&x {name: x, type: const half*, count: 256}, &y {name: y, type: half*, count: 256, role: out},
           {name: factor, type: float, value: 1}]
  right: {<<: *k, check: {against: simple}}
  wrong: {<<: *k, check: {against: simple}, args: [*x, *y, {name: factor, type: float, value: 1.03}]}
matrix: {kernel: [right, wrong]})")
            .status == 1);
  CHECK(outcome_of(box, "right") == "ok");
  CHECK_THAT(detail_of(box, "right"), has_text("is filled and checked as __nv_bfloat16"));
  CHECK_THAT(outcome_of(box, "wrong"), has_text("wrong_result: ") && has_text("would pass"));
}

TEST_CASE("a failed assertion and a grid.sync() without `cooperative` say what happened") {
  SKIP_WITHOUT_GPU();
  sandbox box;
  box.write("k.cu", R"(#include <cassert>
#include <cooperative_groups.h>
__global__ void asserts() { assert(threadIdx.x == 1000); }
__global__ void syncs() { cooperative_groups::this_grid().sync(); }
__global__ void fine() {})");
  CHECK(run_on_gpu(box, R"(
kernels: {asserts: {source: k.cu}, syncs: {source: k.cu}, fine: {source: k.cu}}
matrix: {kernel: [asserts, syncs, fine], grid: 2x32})")
            .status == 1);
  CHECK_THAT(outcome_of(box, "asserts"), has_text("an assertion failed on the device: k.cu:3") &&
                                             has_text("threadIdx.x == 1000"));
  CHECK_THAT(outcome_of(box, "syncs"), has_text("needs `cooperative: true`"));
  CHECK(outcome_of(box, "fine") == "ok");
}

}  // namespace
}  // namespace gpusweep::test
