#pragma once

#include <algorithm>

#include "kernels/kernel_args.hpp"

namespace gpusweep {
namespace kernels {

// y = x
struct copy {
  static const char* name() { return "copy"; }

  static kernel_descriptor describe(const kernel_args& args) {
    kernel_descriptor kernel = over_floats(args.elements, {{"x", role::in}, {"y", role::out}});
    kernel.width = quads_in(args.elements);
    kernel.arguments[1].expected_period = sdk::default_period;
    kernel.arguments[1].expect = [](const tiles& before, unsigned /*runs*/) -> expected_values {
      return [&before](std::uint64_t i) { return before[0][i]; };
    };
    return kernel;
  }

  static void reference(const kernel_args& args) {
    std::copy_n(args.get<float>(0), args.elements, args.get<float>(1));
  }

#ifdef __CUDACC__
  struct step {
    template <class T>
    __device__ T operator()(T x, T /*unused*/) const {
      return x;
    }
  };
  __device__ static void body(const kernel_args& args) {
    map_floats(args.get<float>(0), args.get<float>(0), args.get<float>(1), args.elements, step());
  }
#endif
};

}  // namespace kernels
}  // namespace gpusweep
