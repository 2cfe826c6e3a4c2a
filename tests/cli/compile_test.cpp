// A file's own kernels through the real compilers, which need no GPU.
#include <fmt/format.h>

#include "support/own_kernels.hpp"
#include "support/toolkit.hpp"
#include "support/wrapping_cases.hpp"

namespace gpusweep::test {
namespace {

TEST_CASE("the example kernels compile in every wrapper") {
  SKIP_WITHOUT_COMPILERS();
  const auto [name, cell] = GENERATE(table<std::string, std::string>({{"saxpy", "UNROLL=4"},
                                                                      {"filter", "RADIUS=3"},
                                                                      {"reduce", "BLOCK=128"},
                                                                      {"frame", "kernel=filter"},
                                                                      {"matmul", "TILE=32"}}));
  sandbox box;
  box.env["GPUSWEEP_COMPILER"] = GENERATE("nvrtc", "nvcc");
  fs::copy(source_directory() / "examples/kernels", box.path());
  std::string yaml = replace_all(read(box.path(name + ".yaml")), "plugin: roundtrip\n", "");
  yaml = replace_all(yaml, "  dispatch: [launch, graph, persistent]\n", "");
  const finished ran =
      compile(box, yaml, {"--only", cell, "--set", "wrap=plain,fused,stamped,flagged,resident"});
  CAPTURE(ran.err);
  CHECK(ran.status == 0);
  CHECK(box.query("SELECT DISTINCT status, detail LIKE '%warning%' FROM cells") == words{"ok|0"});
}

TEST_CASE("the examples and benchmarks that need a GPU can at least be planned") {
  sandbox box;
  for (const char* folder : {"examples/calls", "examples/faults", "examples/sharing",
                             "examples/tuning", "bench/probes.yaml"}) {
    const finished ran = box.run({"plan", source_directory() / folder});
    CAPTURE(folder, ran.err);
    CHECK(ran.status == 0);
  }
}

TEST_CASE("without NVRTC nvcc compiles, and without either the cell is unsupported") {
  SKIP_WITHOUT_COMPILERS();
  sandbox box;
  box.write("lib/scale.cuh",
            "template <class T, int N> __device__ T scaled(T x) { return N * x; }");
  box.write("sweep/k.cu", R"(#include <cstdint>
#include "../lib/scale.cuh"
namespace n { template <class T> __global__ void k(T* y) { y[blockIdx.x] = scaled<T, FACTOR>(3); } })");
  const std::string yaml = R"(
kernels:
  k: {source: sweep/k.cu, function: "n::k<T>", defines: {FACTOR: 2}, parameters: {T: uint16_t},
      args: [{name: y, type: T*, count: 1, role: out}]}
matrix: {kernel: k, wrap: resident})";
  box.env["GPUSWEEP_NVRTC"] = "none";
  CHECK(compile(box, yaml).status == 0);
  CHECK(box.query("SELECT status, substr(detail, 1, 4) FROM cells") == words{"ok|nvcc"});

  box.env["CUDACXX"] = "/no/such/nvcc";
  CHECK(compile(box, yaml).status == 0);
  CHECK_THAT(outcome_of(box, "k"), has_text("unsupported: the target has neither NVRTC nor nvcc"));
}

TEST_CASE("compiling doesn't count towards a cell's timeout") {
  SKIP_WITHOUT_COMPILERS();
  sandbox box;
  box.write_script("slow",
                   fmt::format(R"(case "$*" in *-cubin*) sleep 4 ;; esac; exec {}/bin/nvcc "$@")",
                               sdk::toolkit_roots().at(0)));
  box.env["CUDACXX"] = box.path("slow").string();
  box.env["GPUSWEEP_COMPILER"] = "nvcc";
  box.write("k.cu", "__global__ void k() {}");
  CHECK(box.sweep("plugin: compiling\nkernels: {k: {source: k.cu}}\nmatrix: {kernel: k}\n"
                  "measure: {rounds: 1, timeout: 3s}")
            .status == 0);
}

TEST_CASE("a source may have host code") {
  SKIP_WITHOUT_COMPILERS();
  sandbox box;
  box.write("k.cu",
            "#include <vector>\n__global__ void k() {}\nint main() { k<<<1, 1>>>(); return "
            "std::vector<int>().size(); }");
  CHECK(compile(box, "kernels: {k: {source: k.cu}}\nmatrix: {kernel: k}").status == 0);
  CHECK(box.query("SELECT status, substr(detail, 1, 4) FROM cells") == words{"ok|nvcc"});
}

TEST_CASE("NVRTC alone builds a kernel with cooperative groups") {
  SKIP_WITHOUT_COMPILERS();
  sandbox box;
  box.env["GPUSWEEP_COMPILER"] = "nvrtc";
  box.write("k.cu", R"(#include <cstdint>
#include <cooperative_groups.h>
__global__ void k(int64_t* y) { y[0] = min(y[0], int64_t(cooperative_groups::this_thread_block().size())); })");
  CHECK(
      compile(
          box,
          "kernels: {k: {source: k.cu, args: [{name: y, type: int64_t*, count: 1, role: inout}]}}\n"
          "matrix: {kernel: k}")
          .status == 0);
  CHECK(box.query("SELECT status, substr(detail, 1, 5) FROM cells") == words{"ok|NVRTC"});
}

TEST_CASE("a compile error names the user's line, and fails only that kernel") {
  SKIP_WITHOUT_COMPILERS();
  sandbox box;
  box.env["GPUSWEEP_COMPILER"] = GENERATE("nvrtc", "nvcc");
  box.write("good.cu", "extern \"C\" __global__ void good() {}");
  box.write("src/bad.cu", "#include \"bad.cuh\"\n__global__ void bad() {}");
  box.write("src/bad.cuh", "\n\n__device__ int f() { return missing; }");
  CHECK(compile(box, R"(
kernels: {good: {source: good.cu}, bad: {source: src/bad.cu}, absent: {source: good.cu}}
matrix: {kernel: [bad, good, absent]})")
            .status == 1);
  CHECK(outcome_of(box, "good") == "ok");
  CHECK_THAT(outcome_of(box, "bad"),
             has_text("error: src/bad.cuh:3: error: identifier \"missing\" is undefined"));
  CHECK_THAT(outcome_of(box, "absent"),
             has_text("the function of kernel absent: error: identifier \"absent\" is undefined"));
}

TEST_CASE("arguments that don't match the signature are an error") {
  SKIP_WITHOUT_COMPILERS();
  sandbox box;
  box.write("k.cu",
            "#include <cuda_fp16.h>\nstruct pair { float a, b; };\n"
            "__global__ void k(int n, const float* __restrict__ x, pair* y, half h, float2 v) {}");
  const auto entry = [](const std::string& name, const std::string& from, const std::string& to) {
    return replace_all(
        fmt::format(
            "  {}: {{source: k.cu, function: k, args: [{{name: n, type: int, value: 1}}, "
            "{{name: x, type: float*, count: 4, role: in}}, {{name: y, type: float*, count: 4, "
            "role: out}}, "
            "{{name: h, type: half, value: 1}}, {{name: v, type: float2, value: [1, 2]}}]}}\n",
            name),
        from, to);
  };
  CHECK(compile(box, "kernels:\n" + entry("right", "@", "") +
                         entry("fewer", "{name: n, type: int, value: 1}, ", "") +
                         entry("real", "type: int", "type: float") +
                         entry("wide", "type: int", "type: size_t") +
                         entry("pointee", "x, type: float*", "x, type: double*") +
                         entry("written", "role: in", "role: inout") +
                         "matrix: {kernel: [right, fewer, real, wide, pointee, written]}")
            .status == 1);
  CHECK(outcome_of(box, "right") == "ok");
  CHECK(outcome_of(box, "fewer") == "error: kernel fewer: k takes 5 arguments, but `args` lists 4");
  CHECK(outcome_of(box, "real") ==
        "error: kernel real: argument 1 (n) is float, but k takes a 4-byte integer");
  CHECK_THAT(outcome_of(box, "wide"), has_text("is size_t, but k takes a 4-byte integer"));
  CHECK_THAT(outcome_of(box, "pointee"),
             has_text("is double*, but k takes a pointer to a 4-byte floating-point number"));
  CHECK_THAT(outcome_of(box, "written"), has_text("has the role inout, but k takes it as const"));
}

TEST_CASE("a kernel is wrapped only if that can't hang it or give it stale data") {
  SKIP_WITHOUT_COMPILERS();
  sandbox box;
  box.env["GPUSWEEP_COMPILER"] = GENERATE("nvrtc", "nvcc");
  std::string kernels;
  words names;
  for (const auto& [name, source, ptx, expected] : wrapping_cases()) {
    names.push_back(name);
    box.write(name + ".cu", source);
    kernels += fmt::format(
        "  {0}: {{source: {0}.cu, function: k, args: [{{name: y, type: int*, count: 256, role: "
        "inout}}, {{name: "
        "n, type: int, value: 1}}]}}\n",
        name);
  }
  CHECK(
      compile(box, fmt::format("kernels:\n{}matrix: {{kernel: [{}], wrap: resident, folded: true}}",
                               kernels, join(names, ", ")))
          .status == 0);
  for (const auto& [name, source, ptx, expected] : wrapping_cases()) {
    CAPTURE(name);
    const std::string outcome = outcome_of(box, name);
    CHECK_THAT(outcome, has_text(expected));
    CHECK((outcome == "ok" || outcome.starts_with("unsupported: ")));
  }
}

TEST_CASE("the cache follows what a source includes, and survives damage") {
  SKIP_WITHOUT_COMPILERS();
  sandbox box;
  box.write("k.cu", "#include \"type.h\"\n__global__ void k(number) {}");
  box.write("type.h", "typedef int number;");
  const std::string yaml =
      "kernels: {k: {source: k.cu, args: [{name: n, type: int, value: 1}]}}\nmatrix: {kernel: k}";
  REQUIRE(compile(box, yaml).status == 0);
  const fs::path cached = fs::directory_iterator(box.path("cache/kernels"))->path();
  const std::string whole = read(cached);
  const auto written = fs::last_write_time(cached);
  CHECK(compile(box, yaml).status == 0);
  CHECK(fs::last_write_time(cached) == written);

  fs::resize_file(cached, whole.size() - 100);
  CHECK(compile(box, yaml).status == 0);
  CHECK(fs::file_size(cached) > whole.size() - 100);

  box.write("type.h", "typedef double number;");
  CHECK(compile(box, yaml).status == 1);
}

TEST_CASE("a large data file of any bytes reaches the worker whole") {
  SKIP_WITHOUT_COMPILERS();
  sandbox box;
  std::string values(3 << 20, '\\');
  for (std::size_t i = 0; i < 256; ++i) values[i + (1 << 20) - 128] = static_cast<char>(i);
  values[0] = 77;
  box.write("frame.npy", npy("|u1", "(3072, 1024)", values));
  box.write("k.cu", "__global__ void k(const unsigned char*) {}");
  CHECK(compile(box, R"(
kernels: {k: {source: k.cu, parameters: {intensity: 1}, args: [{name: x, type: const uint8_t*, file: frame.npy}]}}
matrix: {kernel: k})")
            .status == 0);
  CHECK(box.number("SELECT value FROM results WHERE metric = 'first_value'") == 77);
  CHECK(box.number("SELECT value FROM results WHERE metric = 'bytes'") == 3 << 20);
  CHECK(read(box.path("cache/files") /
             box.query("SELECT digest FROM sources WHERE text IS NULL").at(0)) ==
        read(box.path("frame.npy")));
  CHECK_THAT(box.query("SELECT detail FROM cells").at(0), has_text("intensity 64"));
}

}  // namespace
}  // namespace gpusweep::test
