// The places of calls in programs that nvcc has built, with a stand-in for its static runtime.
#include "model/trace.hpp"
#include "support/diagnosed_programs.hpp"
#include "support/own_kernels.hpp"

namespace gpusweep::test {
namespace {

// As the real one, it has no lines, and each function calls the tracer back itself.
constexpr const char* stand_in_runtime = R"(
#include <dlfcn.h>
#include <chrono>
#include <cstdlib>
#include "fake_cupti.hpp"
extern "C" int cuInit(unsigned);
#define CUPTI(name) ((decltype(&name))dlsym(dlopen(getenv("GPUSWEEP_CUPTI"), RTLD_NOW), #name))
static long now() { return std::chrono::system_clock::now().time_since_epoch().count(); }
static const char* kernel_name;
extern "C" {
void** __cudaRegisterFatBinary(void*) { cuInit(0); return nullptr; }
void __cudaRegisterFunction(void**, const char*, char*, const char* name) { kernel_name = name; }
void __cudaRegisterFatBinaryEnd() {}
void __cudaUnregisterFatBinary() {}
void __cudaInitModule() {}
int __cudaPushCallConfiguration() { return 0; }
int __cudaPopCallConfiguration() { return 0; }
int __cudaGetKernel() { return 0; }
int cudaMalloc() {
  CUPTI(fake_enter)("cudaMalloc_v3020", nullptr);
  CUPTI(fake_leave)();
  return 0;
}
#define LAUNCH(name) int name() { \
  CUPTI(fake_enter)("cudaLaunchKernel_v7000", kernel_name); \
  CUPTI(fake_enter)("cuLaunchKernel", kernel_name); \
  CUPTI(fake_launch)(kernel_name, now(), now() + 1000, 7, 1, 1); \
  CUPTI(fake_leave)(); CUPTI(fake_leave)(); return 0; }
LAUNCH(cudaLaunchKernel)
LAUNCH(__cudaLaunchKernel)
})";

constexpr const char* launching_program = R"(namespace fx {
template <class T>
__global__ void blur(T* image) { *image += 1; }
}
__attribute__((noinline)) int frame(float* image) {
  fx::blur<<<1, 1>>>(image);
  fx::blur<<<1, 1>>>(image);
  return image != nullptr;
}
int main() {
  float* image = nullptr;
  cudaMalloc(&image, 4);
  int sum = 0;
  for (int i = 0; i < 3; ++i) sum += frame(image);
  return sum;
})";

// "cudaMalloc at app.cu:12", sorted.
words places_with(const std::string& flags) {
  sandbox_with_cupti box;
  box.write("app.cu", launching_program);
  box.write("runtime.cpp", stand_in_runtime);
  const finished built = box.shell(fmt::format(
      R"sh(g++ -O1 -c -I'{0}/tests/plugins' runtime.cpp &&
           "$(sh '{0}/runtime/support/find_toolkit.sh' nvcc)" {2} -cudart none -cudadevrt none \
           app.cu runtime.o -o app -L'{1}' -l:libcuda.so.1 -Xlinker -rpath='{1}' -ldl)sh",
      source_directory().string(), (build_directory() / "tests/fake_driver").string(), flags));
  INFO(built.err);
  REQUIRE(built.status == 0);
  REQUIRE(box.run({"diagnose", "--target", "cpu", "--", "./app"}).status == 0);
  const trace stored = protocol::parse_trace(
      box.query("SELECT data FROM attachments WHERE name = 'timeline'").at(0));
  std::set<std::string> places;
  for (const trace_event& each : stored.events) {
    if (each.is_on_host()) places.insert(each.name.text() + " at " + each.place.text());
  }
  return {places.begin(), places.end()};
}

TEST_CASE("a call's place is the user's line, and not one of nvcc's stubs or the kernel's") {
  SKIP_WITHOUT_TRACING();
  SKIP_WITHOUT_COMPILERS();
  const words places = places_with(GENERATE("-g -O0", "-g -O3"));
  CHECK(places == words{"cudaLaunchKernel at app.cu:6", "cudaLaunchKernel at app.cu:7",
                        "cudaMalloc at app.cu:12"});
}

TEST_CASE("without debug information, a call's place is its function and an offset") {
  SKIP_WITHOUT_TRACING();
  SKIP_WITHOUT_COMPILERS();
  CHECK_THAT(join(places_with("-O2"), ";"),
             Catch::Matches(R"((cudaLaunchKernel at frame\+0x\w+ in app;){2})"
                            R"(cudaMalloc at main\+0x\w+ in app)"));
}

}  // namespace
}  // namespace gpusweep::test
