#pragma once

#include <algorithm>

#include "kernels/kernel_args.hpp"

namespace gpusweep {
namespace kernels {

// c = a b, with one thread for each element of c and no tiling.
struct matmul {
  static const char* name() { return "matmul"; }

  // With inputs of a short period, an element of the product depends only on its row and column
  // modulo that period. So checking it takes period^2 dot products instead of side^2.
  static expected_values product(const tiles& before, std::uint64_t side, std::size_t period) {
    std::vector<double> distinct(period * period);
    for (std::size_t i = 0; i < distinct.size(); ++i) {
      for (std::uint64_t k = 0; k < side; ++k) {
        distinct[i] += before[0][i / period * side + k] * before[1][k * side + i % period];
      }
    }
    return [distinct, side, period](std::uint64_t i) {
      return distinct[static_cast<std::size_t>(i / side % period * period + i % side % period)];
    };
  }

  static kernel_descriptor describe(const kernel_args& args) {
    kernel_descriptor kernel =
        over_matrices(args.side, {{"a", role::in}, {"b", role::in}, {"c", role::out}});
    const std::uint64_t side = args.side;
    const std::uint32_t period = side % 23 == 0 ? 29 : 23;  // else all rows would be alike
    kernel.flops = 2.0 * args.side * args.side * args.side;
    for (argument& each : kernel.arguments) {
      each.largest = 8;  // keeps every sum below 2^24
      each.period = period;
    }
    kernel.arguments[2].expected_period = period * side;
    kernel.arguments[2].expect = [side, period](const tiles& before, unsigned /*runs*/) {
      return product(before, side, period);
    };
    return kernel;
  }

  static void reference(const kernel_args& args) {
    const std::size_t side = args.side;
    for (std::size_t row = 0; row < side; ++row) {
      float* c = args.get<float>(2) + row * side;
      std::fill_n(c, side, 0.0F);
      for (std::size_t k = 0; k < side; ++k) {
        const float a = args.get<float>(0)[row * side + k];
        const float* b = args.get<float>(1) + k * side;
        for (std::size_t column = 0; column < side; ++column) c[column] += a * b[column];
      }
    }
  }

#ifdef __CUDACC__
  struct one_output {
    const kernel_args& args;

    __device__ float operator()(unsigned row, unsigned column) const {
      const std::size_t side = args.side;
      const float* a = args.get<float>(0) + row * side;
      const float* b = args.get<float>(1) + column;
      float sum = 0;
      for (unsigned k = 0; k < args.side; ++k) sum += a[k] * b[k * side];
      return sum;
    }
  };

  __device__ static void body(const kernel_args& args) {
    map_square(args.get<float>(2), args.side, one_output{args});
  }
#endif
};

}  // namespace kernels
}  // namespace gpusweep
