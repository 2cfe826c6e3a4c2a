#include "sdk/cuda/subjects/own_plan.hpp"

#include <algorithm>

#include "sdk/cuda/device.hpp"
#include "sdk/cuda/subjects/own_kernel.hpp"
#include "sdk/jit/ptx/wrap_safety.hpp"
#include "sdk/jit/stage_build.hpp"
#include "support/failure.hpp"

namespace gpusweep {
namespace sdk {
namespace {

// A cache line for each lane's barrier.
const std::size_t barrier_stride = 128;

gpusweep_device::cleared_outputs outputs_among(const std::vector<void*>& buffers,
                                               const kernel_descriptor& kernel) {
  gpusweep_device::cleared_outputs outputs = gpusweep_device::cleared_outputs();
  for (std::size_t i = 0; i < buffers.size(); ++i) {
    if (!kernel.arguments[i].is_output()) continue;
    if (outputs.count == gpusweep_device::most_cleared)
      throw unsupported(concat("a fused kernel clears at most ", outputs.count, " outputs"));
    outputs.ranges[outputs.count++] = {static_cast<unsigned char*>(buffers[i]),
                                       static_cast<std::size_t>(kernel.arguments[i].bytes())};
  }
  return outputs;
}

}  // namespace

const grid& own_plan::shape() const {
  return of_->layout_.stages.front().shape;
}

void own_plan::require_foldable() const {
  for (const own_stage& each : of_->layout_.stages) {
    if (each.shape.is_cooperative || each.shape.cluster.volume() > 1)
      throw unsupported("under this dispatch, a kernel can't be cooperative or have clusters");
  }
  bool has_image = !of_->layout_.images.empty();
  for (const stage_definition& stage : of_->stages_) {
    for (const described_item& each : items_of(stage))
      has_image = has_image || each.given->is_image();
  }
  if (has_image)
    throw unsupported(
        "under this dispatch, a texture or a surface could give what an earlier run had");
}

void own_plan::require(wrapper which) const {
  if (which == wrapper::plain || wrapped_.count(which) != 0) return;
  if (of_->stages_.front().source.empty())
    throw unsupported("under this dispatch, a captured kernel needs its `source`");
  std::vector<own_step> made;
  if (loops(which)) {
    require_foldable();
    if (which == wrapper::resident) require_concurrent(of_->lanes_);
    made.push_back(wrap(which, 0, of_->stages_.size()));
    if (!barriers_) barriers_ = allocate_device(of_->lanes_ * barrier_stride);
    GPUSWEEP_CUDA(cudaMemset(barriers_.get(), 0, of_->lanes_ * barrier_stride));
    GPUSWEEP_CUDA(cudaDeviceSynchronize());
  } else {
    made = of_->steps_;
    const std::size_t first = which == wrapper::flagged ? made.size() - 1 : 0;
    for (std::size_t i = first; i < made.size(); ++i) made[i] = wrap(which, i, i + 1);
  }
  for (const own_step& each : made) {
    for (std::size_t lane = 0; lane < of_->lanes_; ++lane) of_->write_symbols(each, nullptr, lane);
  }
  wrapped_.emplace(which, std::move(made));
}

own_step own_plan::wrap(wrapper which, std::size_t first, std::size_t end) const {
  std::vector<stage_definition> parts;
  for (std::size_t i = first; i < end; ++i) parts.push_back(of_->stages_[i]);
  const compiled_program* program = nullptr;
  try {
    program = &build_program(wrapped_program(of_->definition_, parts, of_->scope_, which),
                             device().architecture());
  } catch (const compile_error& error) {
    throw unsupported(concat("the kernel doesn't compile inside a wrapper: ", error.what()));
  }
  if (loops(which)) require_coherent_loads(*program);

  own_step made = of_->load(*program, first, end);
  made.kind = which;
  require_threads(of_->layout_.stages[first].shape.threads, made.kernel->most_threads());
  made.shape = loops(which) ? folded_grid(*made.kernel) : of_->layout_.stages[first].shape;
  for (const auto& each : made.of_lanes) each->prepare(made.shape);
  for (std::size_t i = first; i < end; ++i) {
    const bool is_folded =
        of_->layout_.stages[i].shape.blocks.volume() > made.shape.blocks.volume();
    require_wrappable(*of_->programs_[i], made.shape.threads, which, is_folded);
  }
  return made;
}

// As many blocks as the largest stage has, or as each lane's share of the device holds.
grid own_plan::folded_grid(const driver_function& function) const {
  grid folded;
  folded.threads = shape().threads;
  std::uint64_t wanted = 1;
  for (const own_stage& each : of_->layout_.stages) {
    if (each.shape.threads.text() != folded.threads.text()) {
      throw unsupported(
          "the kernels of the sequence have different `threads`, so they can't be one");
    }
    wanted = std::max(wanted, each.shape.blocks.volume());
    folded.shared_bytes = std::max(folded.shared_bytes, each.shape.shared_bytes);
  }
  if (wanted > 0x7FFFFFFFU)
    throw unsupported("under this dispatch, a grid has fewer than 2^31 blocks");
  const std::uint64_t held =
      std::uint64_t(device().sm_count) * static_cast<std::uint64_t>(function.blocks_per_sm(
                                             folded.threads.volume(), folded.shared_bytes));
  if (held < of_->lanes_) {
    throw unsupported(
        concat(of_->lanes_, " blocks can't be resident: the device holds ", held, " of this size"));
  }
  folded.blocks.x = static_cast<unsigned>(std::min<std::uint64_t>(wanted, held / of_->lanes_));
  return folded;
}

void own_plan::launch(const std::vector<void*>& buffers, cudaStream_t stream, const wrapping& how,
                      std::size_t lane) const {
  gpusweep_device::control given = {how.port, how.stamps, nullptr, how.step, how.repeats};
  gpusweep_device::cleared_outputs cleared;
  cleared.count = 0;
  if (loops(how.kind)) {
    given.barrier = reinterpret_cast<gpusweep_device::grid_barrier*>(
        static_cast<char*>(barriers_.get()) + lane * barrier_stride);
    if (how.clear) cleared = outputs_among(buffers, of_->descriptor_);
  }
  for (const own_step& each : wrapped_.at(how.kind)) {
    argument_list arguments;
    if (each.kind != wrapper::plain) arguments.add(&given);
    if (each.kind == wrapper::fused) arguments.add(&cleared);
    for (std::size_t i = each.first; i < each.end; ++i) {
      if (loops(each.kind))
        arguments.add(&of_->layout_.stages[i].shape.blocks);  // laid out as a uint3
      for (const bound_argument& bound : of_->values_[lane].arguments(i, buffers, stream))
        arguments.add(bound.value.data());
    }
    each.of_lanes[lane]->launch(each.shape, stream, arguments.data());
    if (each.kind == wrapper::stamped) given.stamps += each.shape.blocks.volume();
  }
}

std::uint64_t own_plan::blocks_per_launch() const {
  std::uint64_t blocks = 0;
  for (const own_stage& each : of_->layout_.stages) blocks += each.shape.blocks.volume();
  return blocks;
}

int own_plan::registers() const {
  int most = 0;
  for (const own_step& each : of_->steps_) most = std::max(most, each.kernel->registers());
  return most;
}

compiled_sizes own_plan::sizes() const {
  std::size_t spills = 0;
  std::size_t shared = 0;
  for (const own_step& each : of_->steps_) {
    spills = std::max(spills, each.kernel->spill_bytes());
    shared = std::max(shared, each.kernel->static_shared_bytes());
  }
  return {static_cast<double>(spills), static_cast<double>(shared)};
}

int own_plan::blocks_per_sm() const {
  return of_->steps_.front().kernel->blocks_per_sm(shape().threads.volume(), shape().shared_bytes);
}

double own_plan::occupancy() const {
  double least = 1;
  for (const own_step& each : of_->steps_) {
    const int blocks =
        each.kernel->blocks_per_sm(each.shape.threads.volume(), each.shape.shared_bytes);
    least = std::min(least, occupancy_of(blocks, each.shape.threads));
  }
  return least;
}

}  // namespace sdk
}  // namespace gpusweep
