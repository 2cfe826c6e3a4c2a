#pragma once

#include "kernels/kernel_args.hpp"

namespace gpusweep {
namespace kernels {

// The five-point Laplacian of a square. The border is copied.
struct stencil {
  static const char* name() { return "stencil"; }

  GPUSWEEP_HOST_DEVICE static float laplacian(const float* in, std::size_t side, std::size_t row,
                                              std::size_t column) {
    const std::size_t i = row * side + column;
    if (row == 0 || column == 0 || row + 1 == side || column + 1 == side) return in[i];
    return in[i - side] + in[i + side] + in[i - 1] + in[i + 1] - 4 * in[i];
  }

  static kernel_descriptor describe(const kernel_args& args) {
    kernel_descriptor kernel = over_matrices(args.side, {{"in", role::in}, {"out", role::out}});
    const std::uint64_t side = args.side;
    const double inner = side > 2 ? static_cast<double>(side - 2) : 0;
    kernel.flops = 5 * inner * inner;
    kernel.arguments[1].expect = [side](const tiles& before, unsigned /*runs*/) -> expected_values {
      return [&before, side](std::uint64_t i) -> double {
        const sdk::pattern_tile& in = before[0];
        const bool border = i < side || i >= side * (side - 1) || (i + 1) % side < 2;
        return border ? in[i] : in[i - side] + in[i - 1] - 4 * in[i] + in[i + 1] + in[i + side];
      };
    };
    return kernel;
  }

  static void reference(const kernel_args& args) {
    const std::size_t side = args.side;
    const float* in = args.get<float>(0);
    auto* out = args.get<float>(1);
    for (std::size_t row = 0; row < side; ++row) {
      for (std::size_t column = 0; column < side; ++column) {
        out[row * side + column] = laplacian(in, side, row, column);
      }
    }
  }

#ifdef __CUDACC__
  struct one_output {
    const kernel_args& args;

    __device__ float operator()(unsigned row, unsigned column) const {
      return laplacian(args.get<float>(0), args.side, row, column);
    }
  };

  __device__ static void body(const kernel_args& args) {
    map_square(args.get<float>(1), args.side, one_output{args});
  }
#endif
};

}  // namespace kernels
}  // namespace gpusweep
