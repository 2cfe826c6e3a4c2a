// Stands in for a CUDA program and its driver: it loads the injected library as the driver does,
// and plays kernels to the stand-in for CUPTI. Its arguments are NAME NANOSECONDS LAUNCHES,
// repeated.
#include <dlfcn.h>
#include <cstdint>
#include <cstdlib>
#include <string>

namespace {

template <class Function>
Function* function_in(const char* variable, const char* name) {
  const char* path = std::getenv(variable);  // NOLINT(concurrency-mt-unsafe): it has one thread
  void* library = path != nullptr ? dlopen(path, RTLD_NOW) : nullptr;
  return library != nullptr ? reinterpret_cast<Function*>(dlsym(library, name)) : nullptr;
}

}  // namespace

int main(int count, char** words) {
  auto* const inject = function_in<int()>("CUDA_INJECTION64_PATH", "InitializeInjection");
  if (inject == nullptr) return 0;
  inject();
  auto* const launch = function_in<int(const char*, std::uint64_t, std::uint64_t, std::uint32_t)>(
      "GPUSWEEP_CUPTI", "fake_named_kernel");
  std::uint64_t now = 1;
  for (int i = 1; launch != nullptr && i + 2 < count; i += 3) {
    const std::uint64_t nanoseconds = std::strtoull(words[i + 1], nullptr, 10);
    for (auto left = std::strtoull(words[i + 2], nullptr, 10); left > 0; --left, now += nanoseconds)
      launch(words[i], now, now + nanoseconds, 7);
  }
  return 0;
}
