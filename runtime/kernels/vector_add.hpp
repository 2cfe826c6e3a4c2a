#pragma once

#include "kernels/kernel_args.hpp"

namespace gpusweep {
namespace kernels {

// y += x
struct vector_add {
  static const char* name() { return "vector_add"; }

  static kernel_descriptor describe(const kernel_args& args) {
    kernel_descriptor kernel = over_floats(args.elements, {{"x", role::in}, {"y", role::inout}});
    kernel.width = quads_in(args.elements);
    kernel.flops = static_cast<double>(args.elements);
    kernel.arguments[1].expected_period = sdk::default_period;
    kernel.arguments[1].expect = [](const tiles& before, unsigned runs) -> expected_values {
      return [&before, runs](std::uint64_t i) { return before[1][i] + runs * before[0][i]; };
    };
    return kernel;
  }

  static void reference(const kernel_args& args) {
    const float* x = args.get<float>(0);
    auto* y = args.get<float>(1);
    const auto count = static_cast<std::size_t>(args.elements);
    for (std::size_t i = 0; i < count; ++i) y[i] += x[i];
  }

#ifdef __CUDACC__
  struct step {
    __device__ float operator()(float x, float y) const { return x + y; }
    __device__ float4 operator()(float4 x, float4 y) const {
      return make_float4(x.x + y.x, x.y + y.y, x.z + y.z, x.w + y.w);
    }
  };
  __device__ static void body(const kernel_args& args) {
    map_floats(args.get<float>(0), args.get<float>(1), args.get<float>(1), args.elements, step());
  }
  struct zero {
    template <class T>
    __device__ T operator()(T /*unused*/, T /*unused*/) const {
      return T();
    }
  };
#endif
};

#ifdef __CUDACC__
template <>
__device__ inline void clear_in_place<vector_add>(const kernel_args& args) {
  auto* y = args.get<float>(1);
  map_floats(y, y, y, args.elements, vector_add::zero());
}
#endif

}  // namespace kernels
}  // namespace gpusweep
