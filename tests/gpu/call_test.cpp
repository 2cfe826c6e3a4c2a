// Host functions, with the real libraries.
#include <fmt/format.h>

#include "support/gpu.hpp"
#include "support/own_kernels.hpp"

namespace gpusweep::test {
namespace {

const char* const calling_source = R"(#include <stdexcept>
__global__ void twice(const float* x, float* y) { y[threadIdx.x] = 2 * x[threadIdx.x]; }
__global__ void add_one(float* y) { y[threadIdx.x] += 1; }
__global__ void both(const float* x, float* y) { y[threadIdx.x] = 2 * x[threadIdx.x] + 1; }
__global__ void pause_briefly() { for (const long long start = clock64(); clock64() - start < 500000;) {} }

void queues(const float* x, float* y, cudaStream_t on) {
  twice<<<1, 256, 0, on>>>(x, y);
  add_one<<<1, 256, 0, on>>>(y);
}
void waits(const float* x, float* y, cudaStream_t on) { queues(x, y, on); cudaStreamSynchronize(on); }
void allocates(const float* x, float* y, cudaStream_t on) {
  void* space;
  cudaMalloc(&space, 1 << 20);
  queues(x, y, on);
  cudaFree(space);
}
void ignores(const float* x, float* y, cudaStream_t) { queues(x, y, 0); }
void strays(const float* x, float* y, cudaStream_t on) {
  static cudaStream_t own;
  if (!own) cudaStreamCreateWithFlags(&own, cudaStreamNonBlocking);
  queues(x, y, on);
  pause_briefly<<<1, 1, 0, own>>>();
}
void errs(const float* x, float* y, cudaStream_t on) { twice<<<1, 256, 0, on>>>(x, y); }
void throws(const float*, float*, cudaStream_t) { throw std::runtime_error("no plan"); })";

const char* const calling_kernels = R"(kernels:
  both:
    source: k.cu
    threads: 256
    args: [&x {name: x, type: const float*, count: 256}, &y {name: y, type: float*, count: 256, role: out}]
    check: {against: queues}
  queues: &call {source: k.cu, call: queues, args: [*x, *y, {name: on, type: cudaStream_t}], check: {against: both}}
  waits: {<<: *call, call: waits}
  allocates: {<<: *call, call: allocates}
  ignores: {<<: *call, call: ignores}
  strays: {<<: *call, call: strays}
  errs: {<<: *call, call: errs}
  throws: {<<: *call, call: throws}
)";

TEST_CASE("the examples of cuBLAS, CUB and Thrust run and are right") {
  SKIP_WITHOUT_GPU();
  sandbox box;
  const finished ran = box.run({"run", source_directory() / "examples/calls"});
  INFO(ran.err);
  CHECK(ran.status == 0);
  CHECK(box.query("SELECT status, count(*) FROM cells GROUP BY 1") == words{"ok|6"});
  CHECK(box.query("SELECT metric FROM results WHERE metric LIKE '%gpusweep::%'").empty());
}

TEST_CASE("a call is right in every plugin, memory mode and stream layout") {
  SKIP_WITHOUT_GPU();
  sandbox box;
  box.write("k.cu", calling_source);
  for (const auto& [plugin, axes] : every_plugin(false)) {
    const finished ran =
        run_on_gpu(box, fmt::format("plugin: {}\n{}matrix: {{kernel: [queues, both], {}, {}}}{}",
                                    plugin, calling_kernels, axes, every_layout, briefly));
    INFO(plugin << ran.err);
    CHECK(ran.status == 0);
  }
  CHECK_THAT(failed_cells(box), Catch::Equals(words{}));
  CHECK(box.query(
            "SELECT DISTINCT metric FROM results WHERE metric LIKE 'traced_time:%' ORDER BY 1") ==
        words{"traced_time:add_one", "traced_time:twice"});
}

TEST_CASE("a plan may be kept for its own size, but not a count of the first inputs") {
  SKIP_WITHOUT_GPU();
  sandbox box;
  box.write("k.cu", R"(#include <algorithm>
#include <vector>
__global__ void relu(const float* x, float* y, int n) { if (threadIdx.x < n) y[threadIdx.x] = fmaxf(x[threadIdx.x], 0); }
__global__ void relu_of_some(const float* x, float* y, int n, int room) {
  for (int i = 0; i < n; ++i) y[i] = x[i] > 0 && room-- > 0 ? x[i] : 0;
}
void planned(const float* x, float* y, int n) {
  static const int size = n;
  relu<<<1, 256>>>(x, y, size);
}
void counted(const float* x, float* y, int n) {
  static const int room = [&] {
    std::vector<float> all(n);
    cudaMemcpy(all.data(), x, 4 * n, cudaMemcpyDefault);
    return std::count_if(all.begin(), all.end(), [](float each) { return each > 0; });
  }();
  relu_of_some<<<1, 1>>>(x, y, n, room);
})");
  CHECK(run_on_gpu(box, R"(
kernels:
  relu: &k
    source: k.cu
    parameters: {n: 256}
    args: [{name: x, type: const float*, count: n}, {name: y, type: float*, count: n, role: out},
           {name: n, type: int, value: n}]
  planned: {<<: *k, call: planned, check: {against: relu}}
  counted: {<<: *k, call: counted, check: {against: relu}}
matrix: {kernel: [planned, counted], n: [100, 200]})")
            .status == 1);
  CHECK(box.query("SELECT cell FROM cells WHERE status = 'ok' ORDER BY 1") ==
        words{"kernel=planned n=100", "kernel=planned n=200"});
  CHECK(box.query("SELECT count(*) FROM cells WHERE detail LIKE '%from its first call%'") ==
        words{"2"});
}

TEST_CASE("a call that waits, allocates or strays is timed another way, or says why it can't be") {
  SKIP_WITHOUT_GPU();
  sandbox box;
  box.write("k.cu", calling_source);
  CHECK(run_on_gpu(box, std::string(calling_kernels) +
                            "matrix: {kernel: [queues, waits, allocates, ignores, strays, errs, "
                            "throws], streams: 1}" +
                            briefly)
            .status == 1);
  CHECK(detail_of(box, "queues").empty());
  for (const char* name : {"waits", "allocates", "ignores"}) CHECK(outcome_of(box, name) == "ok");
  CHECK_THAT(detail_of(box, "waits"), has_text("waits for the device"));
  CHECK_THAT(detail_of(box, "allocates"), has_text("or frees memory"));
  CHECK_THAT(detail_of(box, "ignores"), has_text("uses the default stream"));
  CHECK_THAT(outcome_of(box, "strays"), has_text("unsupported: the function leaves work running"));
  CHECK_THAT(outcome_of(box, "errs"), has_text("wrong_result: y[0] is"));
  CHECK_THAT(outcome_of(box, "throws"), has_text("error: throws threw: no plan"));

  CHECK(run_on_gpu(box, "plugin: roundtrip\n" + std::string(calling_kernels) +
                            "matrix: {kernel: waits, dispatch: graph}" + briefly)
            .status == 0);
  CHECK_THAT(outcome_of(box, "waits"), has_text("can't be captured in a graph"));
}

}  // namespace
}  // namespace gpusweep::test
