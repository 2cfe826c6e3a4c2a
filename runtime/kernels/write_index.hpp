#pragma once

#include "kernels/kernel_args.hpp"

namespace gpusweep {
namespace kernels {

// Each thread writes its own index: the least work that proves every thread ran.
struct write_index {
  static const char* name() { return "write_index"; }

  static kernel_descriptor describe(const kernel_args& args) {
    argument out("out", element_type::uint32, role::out, args.blocks * args.threads);
    out.expect = [](const tiles& /*before*/, unsigned /*runs*/) -> expected_values {
      return [](std::uint64_t i) { return static_cast<std::uint32_t>(i); };
    };
    kernel_descriptor kernel;
    kernel.bytes = static_cast<double>(out.bytes());
    kernel.arguments.push_back(out);
    return kernel;
  }

  static void reference(const kernel_args& args) {
    const auto count = static_cast<std::size_t>(args.blocks * args.threads);
    auto* out = args.get<std::uint32_t>(0);
    for (std::size_t i = 0; i < count; ++i) out[i] = static_cast<std::uint32_t>(i);
  }

#ifdef __CUDACC__
  __device__ static void body(const kernel_args& args) {
    args.get<std::uint32_t>(0)[grid_rank()] = static_cast<std::uint32_t>(grid_rank());
  }
#endif
};

}  // namespace kernels
}  // namespace gpusweep
