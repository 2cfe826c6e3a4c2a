// How the generated entry of a `call` reports what went wrong in the user's function.
#pragma once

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

}  // namespace gpusweep_device
