#include "sdk/program/inside/call_places.hpp"

#include "injection/call_stacks.hpp"
#include "sdk/program/inside/code_file.hpp"
#include "support/catch.hpp"

namespace gpusweep::test {
namespace {

struct stack_numbers {
  sdk::call_stacks stacks;
  std::vector<std::uint32_t> numbers;
  int unwound = 0;

  // Its callers are all at one depth, so only their return addresses tell them apart.
  [[gnu::noinline]] void call(std::uint32_t function) {
    std::vector<sdk::stack_frame> frames;
    numbers.push_back(stacks.current(function, frames));
    unwound += frames.empty() ? 0 : 1;
  }

  [[gnu::noinline]] void call_twice() {
    call(1);
    call(1);
    numbers.shrink_to_fit();
  }
};

TEST_CASE("each stack has one number, and its frames are given once") {
  stack_numbers seen;
  const volatile int turns = 2;  // or the loop may be unrolled
  for (int i = 0; i < turns; ++i) {
    seen.call_twice();
    seen.call_twice();
    seen.call(static_cast<std::uint32_t>(i));
  }
  CHECK(seen.numbers == std::vector<std::uint32_t>{1, 2, 3, 4, 5, 1, 2, 3, 4, 6});
  CHECK(seen.unwound == 6);
}

std::string place_below_tracer(std::vector<sdk::code_frame> frames, const std::string& function,
                               const std::string& kernel = "") {
  frames.insert(frames.begin(), {{"/x/gpusweep-injection.so", "", 1, ""},
                                 {"/cuda/libcupti.so.2025.3", "", 2, ""},
                                 {"/lib/libcuda.so.580.65", "", 3, ""}});
  frames.push_back({"/lib/libc.so.6", "", 4, ""});
  return sdk::place_among(frames, function, kernel);
}

TEST_CASE("a call's place passes over NVIDIA's libraries and headers") {
  const sdk::code_frame own{"/app", "solve", 0x1c, "/src/solve.cu:31"};
  CHECK(place_below_tracer({own}, "cuLaunchKernel") == "/src/solve.cu:31");
  CHECK(place_below_tracer(
            {{"/cuda/libcublasLt.so.13", "", 5, ""}, {"/cuda/libcublas.so.13", "", 6, ""}, own},
            "cudaLaunchKernel", "gemm") == "/src/solve.cu:31");
  CHECK(place_below_tracer({{"/app", "cudaMalloc", 7, ""},
                            {"/app", "do_allocate", 0,
                             "/cuda/include/cccl/thrust/system/cuda/memory_resource.h:66"},
                            {"/app", "thrust::device_vector<float>::device_vector", 8, ""},
                            own},
                           "cudaMalloc") == "/src/solve.cu:31");
}

TEST_CASE("the loading of a kernel's code is placed at its launch, and not at the kernel") {
  CHECK(place_below_tracer({{"/app", "__cudaGetKernel", 1, ""},
                            {"/app", "__device_stub__Z6expandPf", 2, ""},
                            {"/app", "expand", 0, "/src/app.cu:48"},
                            {"/app", "main", 3, "/src/app.cu:262"}},
                           "cuLibraryLoadData") == "/src/app.cu:262");
}

TEST_CASE("a compiler's own version of a function has that function's name") {
  CHECK(sdk::function_named("_ZN2at4stepEi.isra.0") == "at::step");
}

TEST_CASE("a call from a library without lines is placed where the program calls that") {
  const sdk::code_frame runtime{"/cuda/libcudart.so.13", "", 5, ""};
  const sdk::code_frame library{"/lib/libopencv_core.so", "cv::cuda::GpuMat::upload", 0x2a, ""};
  CHECK(place_below_tracer({runtime, library, {"/app", "main", 9, "/src/main.cpp:12"}},
                           "cudaMemcpy2D") == "/src/main.cpp:12 (in cv::cuda::GpuMat::upload)");
  CHECK(place_below_tracer({runtime, library}, "cudaMemcpy2D") ==
        "cv::cuda::GpuMat::upload+0x2a in libopencv_core.so");
  CHECK(place_below_tracer({{"/app", "", 0x400, ""}, {"/app", "", 0x9a1c, ""}}, "cudaFree") ==
        "app+0x9a1c");
  CHECK(place_below_tracer({runtime}, "cudaFree").empty());
}

}  // namespace
}  // namespace gpusweep::test
