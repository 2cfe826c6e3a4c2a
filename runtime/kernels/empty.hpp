#pragma once

#include "kernels/kernel_args.hpp"

namespace gpusweep {
namespace kernels {

// Does nothing: what is left is the cost of dispatch.
struct empty {
  static const char* name() { return "empty"; }
  static kernel_descriptor describe(const kernel_args& /*args*/) { return {}; }
  static void reference(const kernel_args& /*args*/) {}
#ifdef __CUDACC__
  __device__ static void body(const kernel_args& /*args*/) {}
#endif
};

}  // namespace kernels
}  // namespace gpusweep
