#pragma once

#include <algorithm>

#include "kernels/kernel_args.hpp"

namespace gpusweep {
namespace kernels {

// y = x, put through `intensity` dependent multiply-adds. Each is v * 1 + 1, which is exact whether
// or not it is fused, and leaves the count of steps in the result.
struct fma {
  static const char* name() { return "fma"; }

  static kernel_descriptor describe(const kernel_args& args) {
    kernel_descriptor kernel = over_floats(args.elements, {{"x", role::in}, {"y", role::out}});
    const unsigned steps = args.intensity;
    kernel.width = quads_in(args.elements);
    kernel.flops = 2.0 * steps * static_cast<double>(args.elements);
    kernel.arguments[1].expected_period = sdk::default_period;
    kernel.arguments[1].expect = [steps](const tiles& before,
                                         unsigned /*runs*/) -> expected_values {
      return [&before, steps](std::uint64_t i) { return before[0][i] + steps; };
    };
    return kernel;
  }

  // In batches, so that the host's vector units have independent chains to work on.
  static void reference(const kernel_args& args) {
    const auto count = static_cast<std::size_t>(args.elements);
    const std::size_t batch = 32;
    for (std::size_t start = 0; start < count; start += batch) {
      const std::size_t size = std::min(batch, count - start);
      float values[batch] = {};
      std::copy_n(args.get<float>(0) + start, size, values);
      for (unsigned i = 0; i < args.intensity; ++i) {
        for (float& value : values) value = value * args.one + 1;
      }
      std::copy_n(values, size, args.get<float>(1) + start);
    }
  }

#ifdef __CUDACC__
  struct step {
    unsigned count;
    float one;

    __device__ float operator()(float v, float /*unused*/) const {
      for (unsigned i = 0; i < count; ++i) v = fmaf(v, one, 1);
      return v;
    }
    __device__ float4 operator()(float4 v, float4 /*unused*/) const {
#pragma unroll 16
      for (unsigned i = 0; i < count; ++i) {
        v = make_float4(fmaf(v.x, one, 1), fmaf(v.y, one, 1), fmaf(v.z, one, 1), fmaf(v.w, one, 1));
      }
      return v;
    }
  };
  __device__ static void body(const kernel_args& args) {
    map_floats(args.get<float>(0), args.get<float>(0), args.get<float>(1), args.elements,
               step{args.intensity, args.one});
  }
#endif
};

}  // namespace kernels
}  // namespace gpusweep
