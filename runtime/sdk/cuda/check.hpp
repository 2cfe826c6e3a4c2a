#pragma once

#include <cuda_runtime_api.h>

// Throws unless a CUDA runtime call succeeds.
#define GPUSWEEP_CUDA(call) ::gpusweep::sdk::check((call), #call)

namespace gpusweep {
namespace sdk {

// Running out of memory and a feature that the platform lacks are `unsupported`. The message has
// the error's name, since the numbers changed between toolkits.
[[noreturn]] void throw_cuda_error(cudaError_t error, const char* call);

inline void check(cudaError_t error, const char* call) {
  if (error != cudaSuccess) throw_cuda_error(error, call);
}

}  // namespace sdk
}  // namespace gpusweep
