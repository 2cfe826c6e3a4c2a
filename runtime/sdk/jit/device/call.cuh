// How the generated entry of a `call` reports what went wrong in the user's function, and how its
// library comes to run other code for its kernels.
#pragma once

#include <dlfcn.h>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <string>
#include <type_traits>

#define GPUSWEEP_EXPORT __attribute__((visibility("default")))

namespace gpusweep_device {

// What `function(), status()` gives. An enum other than 0 is a failure, as in all CUDA's libraries.
struct status {
  std::string failure;
};

template <class Result>
typename std::enable_if<std::is_enum<Result>::value, status>::type operator,(Result result,
                                                                             status none) {
  if (static_cast<long>(result) == 0) return none;
  return {"returned " + (std::is_same<Result, cudaError_t>::value
                             ? std::string(cudaGetErrorName(static_cast<cudaError_t>(result)))
                             : "the status " + std::to_string(static_cast<long>(result)))};
}

// Null if all went well.
template <class Run>
const char* failure_of(Run run) {
  static thread_local std::string failure;
  try {
    failure = run().failure;
  } catch (const std::exception& error) {
    failure = std::string("threw: ") + error.what();
  } catch (...) {
    failure = "threw something that is no std::exception";
  }
  const cudaError_t last = cudaGetLastError();
  if (failure.empty() && last != cudaSuccess && last != cudaErrorNotReady)
    failure =
        std::string("left the error ") + cudaGetErrorName(last) + ": " + cudaGetErrorString(last);
  return failure.empty() ? nullptr : failure.c_str();
}

// Null if there is none. It is never freed, since the runtime loads it only when it needs it.
inline void* contents_beside_library(const char* ending) {
  Dl_info library;
  if (dladdr(reinterpret_cast<void*>(&contents_beside_library), &library) == 0) return nullptr;
  std::FILE* const file = std::fopen((std::string(library.dli_fname) + ending).c_str(), "rb");
  if (file == nullptr) return nullptr;
  std::fseek(file, 0, SEEK_END);
  const std::size_t bytes = static_cast<std::size_t>(std::ftell(file));
  std::rewind(file);
  void* const contents = std::malloc(bytes);
  const bool is_read = contents != nullptr && std::fread(contents, bytes, 1, file) == 1;
  std::fclose(file);
  return is_read ? contents : nullptr;
}

}  // namespace gpusweep_device

// The library is built to register its kernels here. A fat binary beside it takes their place. The
// wrapper is as fatbinary_section.h declares it.
extern "C" void** gpusweep_register_with_runtime(void*) __asm__("__cudaRegisterFatBinary");
extern "C" void** gpusweep_register_code(void* own) {
  struct wrapper {
    int magic;
    int version;
    void* code;
    void* linked;
  };
  void* const code = gpusweep_device::contents_beside_library(".fatbin");
  if (code == nullptr) return gpusweep_register_with_runtime(own);
  return gpusweep_register_with_runtime(
      new wrapper{static_cast<wrapper*>(own)->magic, 1, code, nullptr});
}
