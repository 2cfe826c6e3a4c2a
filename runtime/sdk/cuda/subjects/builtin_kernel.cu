#include <algorithm>

#include "kernels/all.hpp"
#include "sdk/cuda/kernel.hpp"
#include "sdk/cuda/timers/device_clock.hpp"
#include "sdk/jit/device/stamps.cuh"

namespace gpusweep {
namespace sdk {
namespace {

// CUDA 6.5 has neither lambdas in device code, nor launches with a pack of arguments.
template <class Kernel>
struct body_of {
  const kernels::kernel_args& args;

  __device__ void operator()() const { Kernel::body(args); }
};

template <class Kernel>
__global__ void plain(const kernels::kernel_args args) {
  Kernel::body(args);
}

template <class Kernel>
__global__ void fused(const kernels::kernel_args args, unsigned repeats, bool clear) {
  for (unsigned i = 0; i < repeats; ++i) {
    if (clear) kernels::clear_in_place<Kernel>(args);
    Kernel::body(args);
    asm volatile("" ::: "memory");  // or the compiler would merge the runs into one
  }
}

template <class Kernel>
__global__ void stamped(const kernels::kernel_args args, block_stamp* stamps) {
  gpusweep_device::stamp_block(stamps, body_of<Kernel>{args});
}

template <class Kernel>
__global__ void flagged(const kernels::kernel_args args, const handoff::port port, unsigned step) {
  Kernel::body(args);
  handoff::finish(port, step);
}

template <class Kernel>
__global__ void resident(const kernels::kernel_args args, const handoff::port port) {
  handoff::serve(port, body_of<Kernel>{args});
}

template <class... Parameters>
const void* address_of(void (*function)(Parameters...)) {
  return reinterpret_cast<const void*>(function);
}

template <class Kernel>
class builtin_kernel : public kernel {
 public:
  kernel_descriptor configure(const cell& cell, const grid& shape) override {
    shape_ = shape;
    args_ = kernels::args_for(cell, shape);
    args_.spin_ticks = ticks_in(args_.spin_ticks);
    return Kernel::describe(args_);
  }

  const void* entry(wrapper which) const override {
    switch (which) {
      case wrapper::fused:
        return address_of(fused<Kernel>);
      case wrapper::stamped:
        return address_of(stamped<Kernel>);
      case wrapper::flagged:
        return address_of(flagged<Kernel>);
      case wrapper::resident:
        return address_of(resident<Kernel>);
      case wrapper::plain:
        break;
    }
    return address_of(plain<Kernel>);
  }

  void launch(const std::vector<void*>& buffers, cudaStream_t stream,
              const wrapping& how) const override {
    kernels::kernel_args args = args_;
    std::copy(buffers.begin(), buffers.end(), args.data);
    const dim3 grid_dim = to_dim3(shape_.blocks);
    const dim3 block_dim = to_dim3(shape_.threads);
    const std::size_t shared = shape_.shared_bytes;
    switch (how.kind) {
      case wrapper::plain:
        plain<Kernel><<<grid_dim, block_dim, shared, stream>>>(args);
        break;
      case wrapper::fused:
        fused<Kernel><<<grid_dim, block_dim, shared, stream>>>(args, how.repeats, how.clear);
        break;
      case wrapper::stamped:
        stamped<Kernel><<<grid_dim, block_dim, shared, stream>>>(args, how.stamps);
        break;
      case wrapper::flagged:
        flagged<Kernel><<<grid_dim, block_dim, shared, stream>>>(args, how.port, how.step);
        break;
      case wrapper::resident:
        resident<Kernel><<<grid_dim, block_dim, shared, stream>>>(args, how.port);
        break;
    }
    check(cudaGetLastError(), "launching the kernel");
  }

 private:
  grid shape_;
  kernels::kernel_args args_ = kernels::kernel_args();
};

struct maker {
  using result = kernel*;
  template <class Kernel>
  static kernel* make() {
    return new builtin_kernel<Kernel>();
  }
};

}  // namespace

std::unique_ptr<kernel> make_builtin_kernel(const std::string& name) {
  return std::unique_ptr<kernel>(kernels::make_named<maker>(name, kernels::all()));
}

}  // namespace sdk
}  // namespace gpusweep
