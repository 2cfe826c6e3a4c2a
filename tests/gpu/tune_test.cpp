#include "support/gpu.hpp"

namespace gpusweep::test {
namespace {

TEST_CASE("a variant that is fast and wrong, or that doesn't compile, never wins") {
  SKIP_WITHOUT_GPU();
  sandbox box;
  box.write("sum.cu", R"(
#ifndef WAY
#define WAY 1
#endif
static_assert(WAY != 3, "no such way");
__global__ void sum(const float* x, float* y) {
  float total = 0;
  for (int i = 0; i < (WAY == 0 ? 1 : 4096); ++i) total += x[i];
  if (WAY == 1) for (int i = 0; i < 4096; ++i) total = fmaxf(total, x[i] - 1e9F);
  y[threadIdx.x] = total;
})");
  box.write("sum.yaml", R"(
kernels:
  plain: &sum
    source: sum.cu
    function: sum
    blocks: 1
    threads: 32
    args: [{name: x, type: const float*, count: 4096}, {name: y, type: float*, count: 32, role: out}]
  sum: {<<: *sum, defines: {WAY: 1}, check: {against: plain}}
matrix: {kernel: sum, WAY: [0, 1, 2, 3]}
tune: {over: WAY})");
  const finished done = box.run({"tune", "sum.yaml"});
  INFO(done.err);
  CHECK(done.status == 0);
  CHECK(box.query("SELECT status FROM cells ORDER BY cell") ==
        words{"wrong_result", "ok", "ok", "error"});
  CHECK(box.query("SELECT cell FROM winners") == words{"WAY=2 kernel=sum"});
  CHECK_THAT(box.query("SELECT detail FROM cells WHERE status = 'error'").at(0),
             has_text("no such way"));
}

}  // namespace
}  // namespace gpusweep::test
