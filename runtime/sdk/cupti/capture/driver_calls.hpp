// The driver, for the sources of a capture. They are empty without the headers of CUDA 11.
#pragma once

#ifdef GPUSWEEP_HAS_TRACER
#include <cuda.h>
#if CUDA_VERSION >= 11000
#define GPUSWEEP_HAS_CAPTURE

#include <stdexcept>
#include <string>

#include "support/toolkit.hpp"

// The header gives most functions the name of their newest version.
#define GPUSWEEP_NAME_OF(name) #name
#define GPUSWEEP_DRIVER(name) driver_library().function<decltype(name)>(GPUSWEEP_NAME_OF(name))

namespace gpusweep {
namespace sdk {

// `doing` completes "the driver refused to".
inline void require_done(CUresult result, const char* doing) {
  if (result == CUDA_SUCCESS) return;
  const char* name = "an unknown error";
  GPUSWEEP_DRIVER(cuGetErrorName)(result, &name);
  throw std::runtime_error(std::string("the driver refused to ") + doing + ", with " +
                           (name != nullptr ? name : "an unknown error"));
}

}  // namespace sdk
}  // namespace gpusweep
#endif
#endif
