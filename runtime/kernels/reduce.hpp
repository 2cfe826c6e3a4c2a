#pragma once

#include <algorithm>

#include "kernels/kernel_args.hpp"

namespace gpusweep {
namespace kernels {

// Sums doubles into one partial sum for each block. Each thread first adds up its share into shared
// memory; the three kernels differ in how a block then combines its threads' sums.
template <class Method>
struct reduction {
  static const char* name() { return Method::name(); }

  // Block b takes the b-th run of `threads` elements, and every `blocks`-th run after it.
  template <class Input>
  static double block_sum(const Input& x, const kernel_args& args, std::uint64_t block) {
    double sum = 0;
    const std::uint64_t stride = args.blocks * args.threads;
    for (std::uint64_t start = block * args.threads; start < args.elements; start += stride) {
      const std::uint64_t end = std::min(start + args.threads, args.elements);
      for (std::uint64_t i = start; i < end; ++i) sum += x[i];
    }
    return sum;
  }

  static kernel_descriptor describe(const kernel_args& args) {
    kernel_descriptor kernel;
    kernel.arguments.emplace_back("x", element_type::float64, role::in, args.elements);
    kernel.arguments.emplace_back("sums", element_type::float64, role::out, args.blocks);
    kernel.arguments[1].expect = [args](const tiles& before, unsigned /*runs*/) -> expected_values {
      return [&before, args](std::uint64_t block) { return block_sum(before[0], args, block); };
    };
    kernel.width = args.elements;
    kernel.shared_bytes_per_thread = Method::doubles_per_thread() * sizeof(double);
    kernel.bytes = static_cast<double>(kernel.buffer_bytes());
    kernel.flops = static_cast<double>(args.elements);
    return kernel;
  }

  static void reference(const kernel_args& args) {
    for (std::uint64_t block = 0; block < args.blocks; ++block) {
      args.get<double>(1)[block] = block_sum(args.get<double>(0), args, block);
    }
  }

#ifdef __CUDACC__
  __device__ static void body(const kernel_args& args) {
    extern __shared__ double thread_sums[];
    double sum = 0;
    for (std::size_t i = grid_rank(); i < args.elements; i += grid_size()) {
      sum += args.get<double>(0)[i];
    }
    thread_sums[thread_rank()] = sum;
    __syncthreads();
    sum = Method::combine(thread_sums, block_size());
    if (thread_rank() == 0) args.get<double>(1)[block_rank()] = sum;
  }
#endif
};

// In each `combine`, only thread 0's result counts.

// A tree whose levels alternate between two arrays.
struct tree_into_scratch {
  static const char* name() { return "reduce_tree"; }
  static std::size_t doubles_per_thread() { return 2; }
#ifdef __CUDACC__
  __device__ static double combine(double* from, unsigned count) {
    double* to = from + count;
    const unsigned i = thread_rank();
    for (; count > 1; count = (count + 1) / 2) {
      const unsigned left = 2 * i;
      if (left < count) to[i] = from[left] + (left + 1 < count ? from[left + 1] : 0);
      __syncthreads();
      double* const written = to;
      to = from;
      from = written;
    }
    return i == 0 ? from[0] : 0;
  }
#endif
};

// A tree that folds the upper half of the array onto the lower.
struct tree_in_place {
  static const char* name() { return "reduce_in_place"; }
  static std::size_t doubles_per_thread() { return 1; }
#ifdef __CUDACC__
  __device__ static double combine(double* sums, unsigned count) {
    const unsigned i = thread_rank();
    for (; count > 1; count = (count + 1) / 2) {
      const unsigned partner = i + (count + 1) / 2;
      if (partner < count) sums[i] += sums[partner];
      __syncthreads();
    }
    return i == 0 ? sums[0] : 0;
  }
#endif
};

// One thread adds everything up.
struct serial_loop {
  static const char* name() { return "reduce_serial"; }
  static std::size_t doubles_per_thread() { return 1; }
#ifdef __CUDACC__
  __device__ static double combine(const double* sums, unsigned count) {
    double total = 0;
    if (thread_rank() == 0) {
      for (unsigned i = 0; i < count; ++i) total += sums[i];
    }
    __syncthreads();  // the next run must not overwrite what is still being read
    return total;
  }
#endif
};

}  // namespace kernels
}  // namespace gpusweep
