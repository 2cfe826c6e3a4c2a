#pragma once

#include "kernels/kernel_args.hpp"
#include "sdk/stopwatch.hpp"

namespace gpusweep {
namespace kernels {

// Runs for a known time, which makes it the yardstick for timers.
struct spin {
  static const char* name() { return "spin"; }
  static kernel_descriptor describe(const kernel_args& /*args*/) { return {}; }

  static void reference(const kernel_args& args) {
    const sdk::stopwatch watch;
    while (watch.elapsed_us() * 1e3 < static_cast<double>(args.spin_ticks)) {
    }
  }

#ifdef __CUDACC__
  __device__ static void body(const kernel_args& args) {
    const std::uint64_t start = sdk::global_timer();
    while (sdk::global_timer() - start < args.spin_ticks) {
    }
  }
#endif
};

}  // namespace kernels
}  // namespace gpusweep
