#include "sdk/cuda/examination/rehearsal.hpp"

#include "sdk/cuda/device.hpp"
#include "sdk/cuda/device_settings.hpp"
#include "sdk/cuda/examination/compare_kernels.hpp"
#include "sdk/cuda/service_kernels.hpp"
#include "sdk/cuda/workload.hpp"

namespace gpusweep {
namespace sdk {
namespace {

memory_mode mode_of(const own_kernel& played) {
  return played.is_on_host() ? memory_mode::zero_copy : memory_mode::device;
}

}  // namespace

rehearsal::rehearsal(const own_kernel& played, std::size_t lane, bool is_guest)
    : played_(&played),
      is_guest_(is_guest),
      alone_(played, mode_of(played),
             make_stream(
                 {played.behaviour().is_host_code ? stream_kind::legacy : stream_kind::non_blocking,
                  0}),
             lane) {
  require_room_for(mode_of(played), static_cast<double>(played.descriptor().buffer_bytes()));
  alone_.allocate(margin_bytes);
}

void rehearsal::load(std::vector<pattern_tile> inputs, const paints& with) {
  inputs_ = std::move(inputs);
  alone_.stage(inputs_);
  repaint(with);
}

void rehearsal::repaint(const paints& with) {
  paints_ = with;
  refresh();
}

void rehearsal::refresh() const {
  alone_.poison(paints_);
  alone_.fill_on_device(0);
  alone_.wait();
}

void rehearsal::launch(bool paints_shared_memory) const {
  // Host code may touch the buffers at once, or from a stream of its own.
  if (played_->behaviour().is_host_code) alone_.wait();
  const std::shared_ptr<void> settings = is_guest_ && played_->behaviour().is_host_code
                                             ? visit_with_own_settings(played_->code())
                                             : nullptr;
  // Last of all, since any other kernel may use that memory, if only as a cache.
  if (paints_shared_memory) {
    launch_paint_shared(paints_.shared_memory, device().sm_count,
                        static_cast<std::size_t>(device().shared_bytes_per_block), alone_.stream());
  }
  alone_.launch();
  GPUSWEEP_CUDA(cudaDeviceSynchronize());
}

void rehearsal::run_again(bool clears_outputs) const {
  if (clears_outputs) alone_.clear_outputs_on(alone_.stream());
  launch(false);
}

void rehearsal::run() {
  alone_.renew_outputs();
  launch(played_->may_use_shared_memory());
  for (std::size_t i = 0; i < layout().buffers.size(); ++i) {
    if (!is_output(layout().buffers[i].use) || layout().buffers[i].array.width == 0) continue;
    alone_.buffer_at(i).from_array(alone_.stream());
    alone_.wait();
  }
}

bool rehearsal::finds_nothing(cudaStream_t on,
                              const std::function<void(unsigned*)>& compare) const {
  if (!flag_) flag_ = allocate_pinned(sizeof(unsigned), cudaHostAllocMapped);
  volatile unsigned* const on_host = static_cast<unsigned*>(flag_.get());
  *on_host = 0;
  compare(static_cast<unsigned*>(device_view(flag_)));
  GPUSWEEP_CUDA(cudaStreamSynchronize(on));
  return *on_host == 0;
}

bool rehearsal::is_untouched(cudaStream_t from) const {
  return finds_nothing(from, [&](unsigned* differs) {
    for (std::size_t i = 0; i < layout().buffers.size(); ++i) {
      if (layout().buffers[i].use != role::in) alone_.compare_with_first(i, differs, from);
    }
  });
}

const void* rehearsal::read(std::size_t buffer, std::ptrdiff_t offset, std::size_t bytes) {
  return alone_.read(buffer, offset, bytes);
}

output_view rehearsal::view(std::size_t buffer) {
  const auto reader = [this, buffer](std::size_t offset, std::size_t bytes) {
    return read(buffer, static_cast<std::ptrdiff_t>(offset), bytes);
  };
  return {&layout().buffers[buffer], reader, alone_.buffer_at(buffer).on_device(), nullptr};
}

output_view rehearsal::copy_of(std::size_t buffer) {
  const auto total = static_cast<std::size_t>(layout().buffers[buffer].shape.bytes());
  require_room_for(memory_mode::device, static_cast<double>(total));
  const std::shared_ptr<void> copy = allocate_device(total);
  cudaStream_t stream = alone_.stream();
  GPUSWEEP_CUDA(cudaMemcpyAsync(copy.get(), alone_.buffer_at(buffer).on_device(), total,
                                cudaMemcpyDeviceToDevice, stream));
  const auto from = std::make_shared<downloader>();
  const auto reader = [from, copy, stream](std::size_t offset, std::size_t bytes) {
    return from->fetch(static_cast<const char*>(copy.get()) + offset, bytes, stream);
  };
  return {&layout().buffers[buffer], reader, copy.get(), copy};
}

bool rehearsal::surely_holds_input(std::size_t buffer) {
  return finds_nothing(alone_.stream(), [&](unsigned* differs) {
    alone_.compare_with_first(buffer, differs, alone_.stream());
  });
}

bool rehearsal::surely_match(const output_view& found, const output_view& wanted,
                             const tolerance& allowed, unsigned char paint) {
  const likeness rule = {found.buffer->type.element, allowed.rtol(), allowed.atol(), paint,
                         poison_byte};
  return finds_nothing(alone_.stream(), [&](unsigned* differs) {
    launch_compare(found.on_device, wanted.on_device,
                   static_cast<std::size_t>(found.buffer->shape.bytes()), rule, differs,
                   alone_.stream());
  });
}

}  // namespace sdk
}  // namespace gpusweep
