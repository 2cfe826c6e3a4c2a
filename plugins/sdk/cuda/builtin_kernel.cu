#include <algorithm>

#include "kernels/all.hpp"
#include "sdk/cuda/device_clock.hpp"
#include "sdk/cuda/kernel.hpp"

namespace gpusweep {
namespace sdk {
namespace {

template <class Kernel>
__global__ void plain(const kernels::kernel_args args) {
  Kernel::body(args);
}

dim3 to_dim3(const dimensions& sizes) {
  return {sizes.x, sizes.y, sizes.z};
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

  const void* entry() const override {
    void (*function)(kernels::kernel_args) = plain<Kernel>;
    return reinterpret_cast<const void*>(function);
  }

  void launch(const std::vector<void*>& buffers, cudaStream_t stream) const override {
    kernels::kernel_args args = args_;
    std::copy(buffers.begin(), buffers.end(), args.data);
    plain<Kernel>
        <<<to_dim3(shape_.blocks), to_dim3(shape_.threads), shape_.shared_bytes, stream>>>(args);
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
