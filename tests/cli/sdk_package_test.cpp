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

}  // namespace
}  // namespace gpusweep::test
