#pragma once

#include "kernels/kernel_args.hpp"

namespace gpusweep {
namespace kernels {

// c = a + b, with one thread for each element.
struct matrix_add {
  static const char* name() { return "matrix_add"; }

  static kernel_descriptor describe(const kernel_args& args) {
    kernel_descriptor kernel =
        over_matrices(args.side, {{"a", role::in}, {"b", role::in}, {"c", role::out}});
    kernel.flops = static_cast<double>(kernel.arguments[2].count);
    kernel.arguments[2].expected_period = sdk::default_period;
    kernel.arguments[2].expect = [](const tiles& before, unsigned /*runs*/) -> expected_values {
      return [&before](std::uint64_t i) { return before[0][i] + before[1][i]; };
    };
    return kernel;
  }

  static void reference(const kernel_args& args) {
    const float* a = args.get<float>(0);
    const float* b = args.get<float>(1);
    auto* c = args.get<float>(2);
    const std::size_t count = std::size_t(args.side) * args.side;
    for (std::size_t i = 0; i < count; ++i) c[i] = a[i] + b[i];
  }

#ifdef __CUDACC__
  struct one_output {
    const kernel_args& args;

    __device__ float operator()(unsigned row, unsigned column) const {
      const std::size_t i = std::size_t(row) * args.side + column;
      return args.get<float>(0)[i] + args.get<float>(1)[i];
    }
  };

  __device__ static void body(const kernel_args& args) {
    map_square(args.get<float>(2), args.side, one_output{args});
  }
#endif
};

}  // namespace kernels
}  // namespace gpusweep
