// Two versions of kernels in which atomic operations decide the order of the outputs.
#include <fmt/format.h>

#include "support/kernel_cases.hpp"

namespace gpusweep::test {
namespace {

const char* const source = R"(
#define EACH(i) for (int n = blockIdx.x * blockDim.x + threadIdx.x, i; i = ITEM, n < 8192; n += gridDim.x * blockDim.x)
__global__ void compacts(const int* x, int* counts, int* y) {
  EACH(i) if (x[i] % 4 != 0) y[atomicAdd(counts, 1)] = i;
}
__global__ void links(const int* x, int* counts, int* y) {
  EACH(i) y[i] = atomicExch(&counts[x[i]], i);
}
__global__ void deals(const int*, int* counts, int* y) {
  EACH(i) {
    const int bucket = i % 16, slot = atomicAdd(&counts[bucket], 1) % 512;
    y[PLACE] = i;
  }
})";

void write_version(const sandbox& box, const char* item, const char* place, int blocks) {
  box.write("k.cu", fmt::format("#define ITEM {}\n#define PLACE {}{}", item, place, source));
  box.write("k.yaml", fmt::format(R"(
kernels:
  compacts: &k
    source: k.cu
    blocks: {}
    threads: 128
    args: [{{name: x, type: const int*, count: 8192, range: [0, 255]}},
           {{name: counts, type: int*, count: 256, role: inout, fill: 0, reset: true}},
           {{name: y, type: int*, count: 8192, role: out, partial: true}}]
  links: *k
  deals: *k
matrix: {{kernel: [compacts, links, deals]}})",
                                  blocks));
}

TEST_CASE("another order of atomics is no change of output, and another bucket is") {
  SKIP_WITHOUT_GPU();
  sandbox box;
  const words against{"run", "k.yaml", "--against", "HEAD", "--format", "csv"};
  write_version(box, "n", "bucket * 512 + slot", 64);
  REQUIRE(box.shell(std::string("git init -q && git add k.* && ") + commit_all).status == 0);
  write_version(box, "n ^ 33", "bucket * 512 + slot", 32);
  CHECK_THAT(box.run(against).out, !has_text("output_changed") && !has_text("broken"));
  write_version(box, "n", "slot * 16 + bucket", 64);
  const finished mixed = box.run(against);
  CHECK(mixed.status == 1);
  CHECK_THAT(mixed.out, has_text("output_changed") && has_text("in other buckets"));
}

}  // namespace
}  // namespace gpusweep::test
