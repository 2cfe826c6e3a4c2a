// What the real compilers say of a kernel's arguments, names and macros. It needs no GPU.
#include "support/own_kernels.hpp"

namespace gpusweep::test {
namespace {

TEST_CASE("a struct's layout is the compiler's, and what is left out is zero") {
  SKIP_WITHOUT_COMPILERS();
  sandbox box;
  box.env["GPUSWEEP_COMPILER"] = GENERATE("nvrtc", "nvcc");
  box.write("k.cu", R"(
struct __align__(16) inner { char tag; short taps[3]; };
struct outer { char first; float* x; inner in; int unset; const float* planes[2]; };
namespace app { __constant__ unsigned offsets[4]; }
__global__ void k(outer all, const float* again, int* none) { all.x[0] = app::offsets[1]; })");
  CHECK(compile(box, R"(
kernels:
  k:
    source: k.cu
    symbols: [{name: "app::offsets", type: unsigned, fill: 2 * i + 1}]
    args:
      - name: all
        type: outer
        fields:
          - {name: in, type: inner, fields: [{name: taps, type: short, value: [1, 2, 3]},
                                             {name: tag, type: char, value: 9}]}
          - {name: x, type: float*, count: 4, role: inout}
          - {name: "planes[1]", type: const float*, count: 4}
          - {name: first, type: char, value: 7}
      - {name: again, type: const float*, same_as: x}
      - {name: none, type: int*, value: null}
matrix: {kernel: k, list: true})")
            .status == 0);
  CHECK_THAT(detail_of(box, "k"),
             has_text("<07000000 00000000 00000000 00000000 09000100 02000300 00000000 00000000 "
                      "00000000 00000000 00000000 00000000 00000000 00000000 00000000 00000000 "
                      "x@8 planes[1]@48>") &&
                 has_text("<00000000 00000000 again@0>") && has_text("<00000000 00000000>") &&
                 has_text("<01000000 03000000 05000000 07000000>"));
}

TEST_CASE("a wrong name is an error that lists the right ones, and fails only that kernel") {
  SKIP_WITHOUT_COMPILERS();
  sandbox box;
  box.write("k.cu", R"(struct size { int width, height; };
__constant__ float taps[4];
__global__ void k(size) {}
void launch() {})");
  CHECK(compile(box, R"(
kernels:
  k: &k {source: k.cu, function: k, args: [{name: s, type: size, fields: [{name: width, type: int, value: 1}]}]}
  field: {<<: *k, args: [{name: s, type: size, fields: [{name: wdth, type: int, value: 1}]}]}
  symbol: {<<: *k, symbols: [{name: tap, type: float, value: 1}]}
  overlong: {<<: *k, symbols: [{name: taps, type: float, count: 5}]}
  function: {<<: *k, function: kk}
  launch: {source: k.cu, call: launch}
  library: {source: k.cu, call: launch, libraries: [cublass]}
  call: {source: k.cu, call: lunch}
matrix: {kernel: [k, field, symbol, overlong, function, launch, library, call]})")
            .status == 1);
  CHECK(outcome_of(box, "k") == "ok");
  CHECK(outcome_of(box, "launch") == "ok");
  CHECK_THAT(outcome_of(box, "field"), has_text("wdth") && has_text("size has height, width"));
  CHECK_THAT(outcome_of(box, "symbol"), has_text("\"tap\"") && has_text("symbols are taps"));
  CHECK_THAT(outcome_of(box, "overlong"), has_text("5 items, but the source has room for 4"));
  CHECK_THAT(outcome_of(box, "function"), has_text("\"kk\"") && has_text("kernels are k"));
  CHECK_THAT(outcome_of(box, "library"), has_text("there is no library cublass; the toolkit has"));
  CHECK_THAT(outcome_of(box, "call"), has_text("\"lunch\"") && has_text("functions are launch"));
}

TEST_CASE("a swept macro that has no effect is an error") {
  SKIP_WITHOUT_COMPILERS();
  sandbox box;
  box.env["GPUSWEEP_COMPILER"] = GENERATE("nvrtc", "nvcc");
  const std::string kernel = "\n__global__ void k(int* y) { y[0] = TILE; }";
  const std::string yaml = R"(
kernels: {k: {source: k.cu, defines: [TILE], args: [{name: y, type: int*, count: 1, role: out}]}}
matrix: {kernel: k, TILE: [8, 32]})";
  box.write("k.cu", GENERATE(std::string(), "#undef TILE\n") + "#define TILE 16" + kernel);
  CHECK(compile(box, yaml).status == 1);
  CHECK_THAT(outcome_of(box, "k"), has_text("the source defines TILE itself"));

  box.write("k.cu", "__global__ void k(int* y) { y[0] = 1; }");
  const finished unused = compile(box, yaml);
  CHECK(unused.status == 2);
  CHECK_THAT(unused.err, has_text("sweeps the define TILE, but the kernel's source never uses it"));
}

TEST_CASE("a compiler's warning is stored with each cell, and shown once") {
  SKIP_WITHOUT_COMPILERS();
  sandbox box;
  box.write("k.cu", "\n__global__ void k() { int idle; }");
  const finished ran =
      compile(box, "kernels: {k: {source: k.cu}}\nmatrix: {kernel: k, blocks: [1, 2]}");
  CHECK(box.number("SELECT count(*) FROM cells WHERE detail LIKE '%k.cu:2: warning%idle%'") == 2);
  const std::string shown = ran.out + ran.err;
  CHECK_THAT(shown, has_text("\"idle\""));
  CHECK(shown.find("\"idle\"") == shown.rfind("\"idle\""));
}

TEST_CASE("a real that is given as another of its size is filled as the source's, with a warning") {
  SKIP_WITHOUT_COMPILERS();
  sandbox box;
  box.write("k.cu", "#include <cuda_bf16.h>\n__global__ void k(__nv_bfloat16*, __nv_bfloat16) {}");
  CHECK(compile(box, R"(
kernels:
  k:
    source: k.cu
    args: [{name: x, type: half*, count: 1, role: in, fill: 1.01}, {name: a, type: half, value: 1}]
matrix: {kernel: k, list: true})")
            .status == 0);
  CHECK(box.number("SELECT value FROM results WHERE metric = 'first_value'") == 1.0078125);
  CHECK_THAT(detail_of(box, "k"),
             has_text("warning: x is given as half*, but is filled and checked as __nv_bfloat16") &&
                 has_text("<803f>"));
}

TEST_CASE("plan --compile finds what a run would, with no GPU") {
  SKIP_WITHOUT_COMPILERS();
  sandbox box;
  box.write("k.cu", R"(__global__ void k() {}
__global__ void large(float* y) { __shared__ float all[20000]; all[threadIdx.x] = 1; __syncthreads(); *y = all[3]; }
#ifdef HOPPER
__global__ void fence() { asm volatile("wgmma.fence.sync.aligned;"); }
#endif)");
  const auto plan = [&](const std::string& entry, const std::string& axes = "") {
    box.write("k.yaml",
              "kernels: {k: {source: k.cu" + entry + "}}\nmatrix: {kernel: k" + axes + "}");
    return box.run({"plan", "k.yaml", "--compile", "--arch", "90"});
  };
  CHECK(plan("").status == 0);
  const finished misspelt = plan(", function: kk");
  CHECK(misspelt.status == 2);
  CHECK_THAT(misspelt.err, has_text("\"kk\" is undefined"));

  const finished large =
      plan(", function: large, args: [{name: y, type: float*, count: 1, role: out}]");
  CHECK(large.status == 0);
  CHECK_THAT(large.err, has_text("k is unsupported: the kernel has more static shared memory"));

  const std::string hopper = ", function: fence, defines: {HOPPER: 1}";
  CHECK_THAT(plan(hopper).err, has_text("add `options: [-arch=sm_90a]`"));
  CHECK(plan(hopper + ", parameters: [R], options: [-arch=sm_90a, '-maxrregcount={R}']", ", R: 32")
            .status == 0);
}

TEST_CASE("init --from drafts each kernel of a file, and the draft compiles") {
  SKIP_WITHOUT_COMPILERS();
  sandbox box;
  box.write("include/types.h", "typedef float real;\nstruct view { real* data; int2 size; };");
  box.write("src/blur.cu", R"(#include <types.h>
__constant__ real taps[5];
// __global__ void commented(int);
template <int RADIUS> __global__ void __launch_bounds__(64) blur(const real* __restrict__ in, real* out, int n) {
  out[blockIdx.x] = in[n - 1] * taps[RADIUS];
}
namespace app { __global__ void paint(view to, cudaTextureObject_t from) { to.data[0] = tex2D<float>(from, 0, threadIdx.y); } }
int main() { blur<2><<<1, 64>>>(nullptr, nullptr, 1); })");
  REQUIRE(box.run({"init", "--from", "src/blur.cu"}).status == 0);
  const std::string draft = read(box.path("blur.yaml"));
  CHECK_THAT(draft, has_text("function: \"blur<2>\"") && has_text("threads: [64]") &&
                        has_text("name: taps") && has_text("kernel: [blur, app_paint]"));
  const finished planned = box.run({"plan", "blur.yaml", "--compile"});
  CAPTURE(draft, planned.err);
  CHECK(planned.status == 0);

  box.write("host.cu", "int main() {}");
  CHECK_THAT(box.run({"init", "--from", "host.cu"}).err,
             has_text("defines no __global__ function"));
}

}  // namespace
}  // namespace gpusweep::test
