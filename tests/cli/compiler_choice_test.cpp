// A kernel is built as nvcc would build it, and by NVRTC only where that is missing or set aside.
#include <fmt/format.h>

#include "support/own_kernels.hpp"

namespace gpusweep::test {
namespace {

// NVRTC compiles each source too, but into a kernel that takes no argument.
std::string taking_argument_if(const std::string& start) {
  return start + "\n__global__ void k(int) {}\n#else\n__global__ void k() {}\n#endif\n";
}

finished compile_source(sandbox& box, const std::string& source, const std::string& keys = "") {
  box.write("k.cu", source);
  return compile(box, fmt::format("kernels: {{k: {{source: k.cu, args: [{{name: n, type: int, "
                                  "value: 1}}], {}}}}}\nmatrix: {{kernel: k}}",
                                  keys));
}

TEST_CASE("a branch that only nvcc takes is the one that is built") {
  SKIP_WITHOUT_COMPILERS();
  const auto [start, keys] = GENERATE(table<std::string, std::string>({
      {"#ifdef __GNUC__", ""},
      {"#if '\\xFF' > 0", "options: -Xcompiler -funsigned-char"},
      {"#ifdef __CUDACC_RDC__", "options: -rdc=true"},
  }));
  CAPTURE(start, keys);
  sandbox box;
  compile_source(box, taking_argument_if(start), keys);
  CHECK(outcome_of(box, "k") == "ok");
}

TEST_CASE("a kernel has the types and the overloads that it has under nvcc") {
  SKIP_WITHOUT_COMPILERS();
  sandbox box;
  compile_source(box, R"(#include <stdint.h>
template <class T> struct wide { typedef float type; };
template <> struct wide<uint64_t> { typedef int type; };
__global__ void k(wide<size_t>::type) { static_assert(sizeof(pow(1.0F, 2)) == 8, ""); })");
  CHECK(outcome_of(box, "k") == "ok");
}

TEST_CASE("sized integers and limits need no header, and a source may declare its own") {
  SKIP_WITHOUT_COMPILERS();
  const auto [source, keys] = GENERATE(table<std::string, std::string>({
      {"template <class T> __global__ void k(T) {}", "function: k<uint32_t>"},
      {"__global__ void k(std::int32_t) { static_assert(FLT_MAX > UINT32_MAX, \"\"); }", ""},
      {"typedef unsigned long long uint64_t;\n__global__ void k(int) {}", ""},
  }));
  sandbox box;
  compile_source(box, source, keys);
  CHECK(outcome_of(box, "k") == "ok");
}

TEST_CASE("a limit on registers gives no warning") {
  SKIP_WITHOUT_COMPILERS();
  sandbox box;
  compile_source(box, "__global__ void k(int) {}", "options: -maxrregcount=32");
  CHECK_THAT(detail_of(box, "k"), has_text("nvcc") && !has_text("warning"));
}

TEST_CASE("a kernel that only NVRTC builds is an error until that is chosen") {
  SKIP_WITHOUT_COMPILERS();
  sandbox box;
  const std::string source =
      "int twice(int n) { return 2 * n; }\n__global__ void k(int n) { twice(n); }";
  CHECK(compile_source(box, source).status == 1);
  CHECK_THAT(outcome_of(box, "k"), has_text("GPUSWEEP_COMPILER: nvrtc"));
  box.env["GPUSWEEP_COMPILER"] = "nvrtc";
  CHECK(compile_source(box, source).status == 0);
  CHECK_THAT(detail_of(box, "k"), !has_text("warning"));
}

TEST_CASE("a macro's commas mean the same to both compilers") {
  SKIP_WITHOUT_COMPILERS();
  sandbox box;
  box.env["GPUSWEEP_COMPILER"] = GENERATE("nvrtc", "nvcc");
  compile_source(box, R"(template <int X, int Y> struct sum { enum { value = X + Y }; };
static_assert(A + B + C == 6 && P::value == 3 && Q::value == 7 && sizeof(S) == 4 && F(5, 3) == 2, "");
__global__ void k(int) {})",
                 R"(options: ['-DA=2,B,C=3', '-DP=sum<1,2>', '-DQ=sum<3\,4>', '-DS="a,b"',
                              '-DF(a,b)=a-b'])");
  CHECK(outcome_of(box, "k") == "ok");
}

TEST_CASE("a target without nvcc uses NVRTC, and says so") {
  SKIP_WITHOUT_COMPILERS();
  sandbox box;
  box.env["CUDACXX"] = "/no/such/nvcc";
  compile_source(box, taking_argument_if("#include <cuda_runtime.h>\n#if CUDART_VERSION >= 8000"));
  CHECK(outcome_of(box, "k") == "ok");
  CHECK_THAT(detail_of(box, "k"), has_text("NVRTC") && has_text("the target has no nvcc"));
}

TEST_CASE("relocatable code is linked, in every wrapper") {
  SKIP_WITHOUT_COMPILERS();
  sandbox box;
  box.write("k.cu", R"(__device__ int count = 3;
__device__ __noinline__ int next(int n) { return n + count; }
template <int N> __global__ void k(int* y) { y[threadIdx.x] = next(N); })");
  CHECK(compile(box, R"(
kernels:
  k: {source: k.cu, function: k<2>, options: -dc, args: [{name: y, type: int*, count: 256, role: out}],
      symbols: [{name: count, type: int, value: 4}]}
matrix: {kernel: k, wrap: [plain, stamped, resident]})")
            .status == 0);
  CHECK(box.query("SELECT DISTINCT status FROM cells") == words{"ok"});

  // Only the linker misses it.
  compile_source(box, "__device__ void other();\n__global__ void k(int) { other(); }",
                 "options: -dc");
  CHECK_THAT(outcome_of(box, "k"), has_text("Undefined reference"));
}

}  // namespace
}  // namespace gpusweep::test
