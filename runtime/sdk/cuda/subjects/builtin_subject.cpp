#include <cuda_runtime.h>
#include <algorithm>

#include "sdk/cuda/compat.hpp"
#include "sdk/cuda/device.hpp"
#include "sdk/cuda/subject.hpp"
#include "support/failure.hpp"

namespace gpusweep {
namespace sdk {
namespace {

cudaFuncAttributes prepare(const void* entry) {
  cudaFuncAttributes attributes;
  GPUSWEEP_CUDA(cudaFuncGetAttributes(&attributes, entry));
  // Always the most, so that a cell doesn't depend on which one ran before it.
  allow_shared_bytes(entry, static_cast<std::size_t>(device().shared_bytes_per_block) -
                                attributes.sharedSizeBytes);
  return attributes;
}

unsigned best_threads(const void* entry, std::size_t shared_bytes, std::size_t per_thread) {
  int blocks = 0;
  int threads = 0;
  const auto shared_for = [&](int size) {
    return std::max(shared_bytes, per_thread * static_cast<std::size_t>(size));
  };
  GPUSWEEP_CUDA(
      cudaOccupancyMaxPotentialBlockSizeVariableSMem(&blocks, &threads, entry, shared_for));
  return static_cast<unsigned>(threads);
}

// NOLINTNEXTLINE(misc-multiple-inheritance): the plan is an interface, and has no state
class builtin_subject : public subject, public launch_plan {
 public:
  builtin_subject(const cell& cell, std::size_t lanes)
      : kernel_(make_builtin_kernel(cell.text("kernel"))), lanes_(lanes) {
    const cudaFuncAttributes attributes = prepare(kernel_->entry(wrapper::plain));
    registers_ = attributes.numRegs;
    // No built-in kernel has a local array, so all of its local memory is spills.
    sizes_ = {static_cast<double>(attributes.localSizeBytes),
              static_cast<double>(attributes.sharedSizeBytes)};

    const kernel_descriptor outline = kernel_->configure(cell, grid());
    kernel_limits limits = {static_cast<unsigned>(attributes.maxThreadsPerBlock),
                            attributes.sharedSizeBytes, 0};
    if (cell.is("threads", "auto")) {
      limits.best_threads = best_threads(kernel_->entry(wrapper::plain),
                                         static_cast<std::size_t>(cell.count("shared_bytes")),
                                         outline.shared_bytes_per_thread);
    }
    shape_ = resolve_grid(cell, outline, limits, device());
    descriptor_ = kernel_->configure(cell, shape_);
  }

  const kernel_descriptor& descriptor() const override { return descriptor_; }
  void enqueue(const std::vector<void*>& buffers, cudaStream_t stream,
               std::size_t /*lane*/) const override {
    kernel_->launch(buffers, stream, wrapping());
  }

  const launch_plan* plan() const override { return this; }
  const grid& shape() const override { return shape_; }
  int registers() const override { return registers_; }
  compiled_sizes sizes() const override { return sizes_; }
  int blocks_per_sm() const override { return blocks_per_sm_of(wrapper::plain); }

  void require(wrapper which) const override {
    require_threads(shape_.threads, prepare(kernel_->entry(which)).maxThreadsPerBlock);
    if (which != wrapper::resident) return;
    const std::uint64_t most =
        static_cast<std::uint64_t>(blocks_per_sm_of(which)) * device().sm_count;
    if (shape_.blocks.volume() * lanes_ > most) {
      throw unsupported(concat(shape_.blocks.volume() * lanes_,
                               " blocks can't be resident: the device holds ", most,
                               " of this size"));
    }
    require_concurrent(lanes_);
  }

  void launch(const std::vector<void*>& buffers, cudaStream_t stream, const wrapping& how,
              std::size_t /*lane*/) const override {
    kernel_->launch(buffers, stream, how);
  }

 private:
  int blocks_per_sm_of(wrapper which) const {
    int blocks = 0;
    GPUSWEEP_CUDA(cudaOccupancyMaxActiveBlocksPerMultiprocessor(
        &blocks, kernel_->entry(which), static_cast<int>(shape_.threads.volume()),
        shape_.shared_bytes));
    return blocks;
  }

  std::unique_ptr<kernel> kernel_;
  std::size_t lanes_;
  grid shape_;
  kernel_descriptor descriptor_;
  int registers_ = 0;
  compiled_sizes sizes_ = compiled_sizes();
};

}  // namespace

std::unique_ptr<subject> make_builtin_subject(const cell& cell, std::size_t lanes) {
  return std::unique_ptr<subject>(new builtin_subject(cell, lanes));
}

}  // namespace sdk
}  // namespace gpusweep
