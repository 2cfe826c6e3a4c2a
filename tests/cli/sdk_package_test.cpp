#include <fmt/format.h>

#include "support/catch.hpp"
#include "support/sandbox.hpp"

namespace gpusweep::test {
namespace {

TEST_CASE("the example plugin builds against an installed SDK, and runs from plugin_paths") {
  sandbox box;
  fs::copy(source_directory() / "examples/gemm_plugin", box.path("gemm"));
  const bool has_cublas =
      read(build_directory() / "CMakeCache.txt").find("/libcublas.so") != std::string::npos;
  const finished built =
      box.shell(fmt::format("cmake --install '{}' --prefix first && mv first moved && cd gemm && "
                            "cmake -S . -B build -DCMAKE_PREFIX_PATH=\"$PWD/../moved\" "
                            "-DCMAKE_BUILD_TYPE=None -DCMAKE_CUDA_ARCHITECTURES=75 "
                            "-DGPUSWEEP_CUDA={} && cmake --build build --parallel 2",
                            build_directory().string(), has_cublas));
  CAPTURE(built.out, built.err);
  REQUIRE(built.status == 0);

  const std::string run =
      "cd gemm && ../moved/bin/gpusweep run sizes.yaml --rounds 1 --db ../gpusweep.db";
  CHECK(box.shell(run + " --target cpu").status == 0);
  CHECK(box.query("SELECT cell FROM results WHERE metric = 'flops' AND value > 0 ORDER BY cell") ==
        words{"side=128", "side=256", "side=64"});
  if (!has_cublas) return;
  // It gets as far as the machine allows.
  const finished on_gpu = box.shell(run);
  CHECK((on_gpu.status == 0 || on_gpu.err.find("no GPU: ") != std::string::npos));
}

TEST_CASE("each header that the manual or an example shows compiles alone, as a target has it") {
  sandbox box;
  const std::string header =
      GENERATE("handoff.cuh", "sdk/gpusweep_plugin.h", "sdk/plugin.hpp", "sdk/recorder.hpp",
               "sdk/failure.hpp", "sdk/machine_fault.hpp", "sdk/pattern.hpp",
               "sdk/program/program.hpp", "sdk/cuda/handles.hpp", "sdk/cuda/subject.hpp",
               "sdk/cuda/workload.hpp", "sdk/cuda/workload_loop.hpp");
  box.env["CORE"] = (build_directory() / "lib/gpusweep/deploy/core").string();
  const std::string nvcc(trim(box.shell(R"(sh "$CORE/support/find_toolkit.sh" nvcc)").out));
  const bool needs_cuda = header.ends_with(".cuh") || header.starts_with("sdk/cuda/");
  const bool has_compiler = !needs_cuda || !nvcc.empty();
  SKIP_UNLESS(has_compiler, "no nvcc");
  const std::string source = header.ends_with(".cuh") ? "user.cu" : "user.cpp";
  box.write(source, fmt::format("#include \"{}\"\n", header));
  const finished built = box.shell(fmt::format(
      R"('{}' -std=c++11 -I"$CORE" -I"$CORE/handoff" -c {})", needs_cuda ? nvcc : "c++", source));
  CAPTURE(header, built.err);
  CHECK(built.status == 0);
}

}  // namespace
}  // namespace gpusweep::test
