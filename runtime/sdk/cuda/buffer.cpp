#include "sdk/cuda/buffer.hpp"

#include "sdk/cuda/compat.hpp"
#include "sdk/cuda/device.hpp"
#include "sdk/cuda/subjects/images.hpp"

namespace gpusweep {
namespace sdk {
namespace {

allocation host_side(memory_mode mode, std::size_t bytes) {
  switch (mode) {
    case memory_mode::pageable:
      return allocate_pageable(bytes);
    case memory_mode::pinned:
      return allocate_pinned(bytes);
    case memory_mode::registered:
      return allocate_registered(bytes);
    case memory_mode::zero_copy:
      return allocate_pinned(bytes, cudaHostAllocMapped);
    case memory_mode::managed:
    case memory_mode::managed_prefetch:
      return allocate_managed(bytes, cudaMemAttachGlobal);
    case memory_mode::managed_attached:
      return allocate_managed(bytes, cudaMemAttachHost);
    case memory_mode::device:
    case memory_mode::pool:
      break;
  }
  return nullptr;
}

memory_mode mode_for(const argument& described, memory_mode asked) {
  if (is_resident(asked)) return asked;
  if (described.use == role::scratch) return memory_mode::device;
  return described.array.width > 0 && !is_copied(asked) ? memory_mode::pinned : asked;
}

}  // namespace

buffer::buffer(memory_mode mode, std::size_t bytes, cudaStream_t stream, std::size_t margin)
    : mode_(mode), bytes_(bytes), host_memory_(host_side(mode, bytes + 2 * margin)) {
  if (is_managed(mode)) {
    device_ = host_memory_.get();
  } else if (mode == memory_mode::zero_copy) {
    device_ = device_view(host_memory_);
  } else {
    device_memory_ = mode == memory_mode::pool ? allocate_pooled(bytes + 2 * margin, stream)
                                               : allocate_device(bytes + 2 * margin);
    device_ = device_memory_.get();
  }
  device_ = static_cast<char*>(device_) + margin;
  if (host_memory_) host_ = static_cast<char*>(host_memory_.get()) + margin;
  if (mode == memory_mode::managed_prefetch) prefer(device_, bytes, device_index());
  if (mode == memory_mode::managed_attached && stream != nullptr)
    GPUSWEEP_CUDA(cudaStreamAttachMemAsync(stream, device_, 0, cudaMemAttachSingle));
}

buffer::buffer(memory_mode mode, const argument& described, cudaStream_t stream, std::size_t margin)
    : buffer(mode_for(described, mode),
             static_cast<std::size_t>(described.bytes()) + described.guard_bytes, stream, margin) {
  described_ = &described;
  if (described.array.width > 0) array_ = allocate_array(described);
}

void buffer::to_array(cudaStream_t on) const {
  if (array_) copy_to_array(array_.get(), device_, *described_, on);
}

void buffer::from_array(cudaStream_t on) const {
  if (array_) copy_from_array(device_, array_.get(), *described_, on);
}

void buffer::to_device(bool with_contents, cudaStream_t on) const {
  if (is_copied(mode_) && with_contents && array_) {
    copy_to_array(array_.get(), on_host(), *described_, on);
  } else if (is_copied(mode_) && with_contents) {
    GPUSWEEP_CUDA(cudaMemcpyAsync(device_, on_host(), bytes_, cudaMemcpyHostToDevice, on));
  }
  // Outputs are prefetched too, or the kernel's first write to each page would fault.
  if (mode_ == memory_mode::managed_prefetch) prefetch(device_, bytes_, device_index(), on);
  attach_on_legacy_stream(cudaMemAttachGlobal, on);
}

void buffer::to_host(bool with_contents, cudaStream_t on) const {
  if (is_copied(mode_) && with_contents && array_) {
    copy_from_array(on_host(), array_.get(), *described_, on);
  } else if (is_copied(mode_) && with_contents) {
    GPUSWEEP_CUDA(cudaMemcpyAsync(on_host(), device_, bytes_, cudaMemcpyDeviceToHost, on));
  }
  // Inputs come back too, or the host's next write to each page would fault.
  if (mode_ == memory_mode::managed_prefetch) prefetch(device_, bytes_, -1, on);
  attach_on_legacy_stream(cudaMemAttachHost, on);
}

// Memory can't be attached to the legacy stream alone, so there it changes hands explicitly.
void buffer::attach_on_legacy_stream(unsigned flags, cudaStream_t on) const {
  if (mode_ != memory_mode::managed_attached || on != nullptr) return;
  GPUSWEEP_CUDA(cudaStreamAttachMemAsync(on, device_, 0, flags));
}

}  // namespace sdk
}  // namespace gpusweep
