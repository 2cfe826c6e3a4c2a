#include "sdk/cuda/workload.hpp"

#include "sdk/cuda/compat.hpp"
#include "sdk/cuda/device.hpp"

namespace gpusweep {
namespace sdk {
namespace {

// Each stream has other data, so that mixing up their buffers shows.
std::uint32_t seed_of(std::size_t instance, std::uint32_t seed) {
  return seed + static_cast<std::uint32_t>(instance) * 0x10001U;
}

}  // namespace

void require_room_for(memory_mode mode, double bytes) {
  std::size_t free = 0;
  std::size_t total = 0;
  GPUSWEEP_CUDA(cudaMemGetInfo(&free, &total));
  require_room(mode, bytes, device(), static_cast<double>(free), free_host_bytes());
}

workload::workload(const cell& cell, const recorder& out)
    : options_(cell.options()),
      plan_(cell),
      mode_(memory_mode_named(cell.text("memory"))),
      fills_on_device_(is_resident(mode_) || cell.is("init", "device")) {
  out.fact("resolved_blocks", plan_.shape().blocks.text());
  out.fact("resolved_threads", plan_.shape().threads.text());
  const std::vector<stream_spec> streams = resolve_streams(cell, device());
  require_mode(mode_, device());
  require_room_for(mode_, static_cast<double>(plan_.descriptor().buffer_bytes()) *
                              static_cast<double>(streams.size()));
  if (mode_ == memory_mode::pool) pool_retain(device_index(), true);

  instances_.reserve(streams.size());
  for (const stream_spec& spec : streams) instances_.emplace_back(plan_, mode_, spec);
  allocate();
  wait();
  reset(0);
}

workload::~workload() {
  if (mode_ != memory_mode::pool) return;
  instances_.clear();
  cudaDeviceSynchronize();
  pool_retain(device_index(), false);
}

double workload::bytes() const {
  return plan_.descriptor().bytes * static_cast<double>(instances_.size());
}

double workload::flops() const {
  return plan_.descriptor().flops * static_cast<double>(instances_.size());
}

void workload::allocate() {
  for (instance& each : instances_) each.allocate();
}

void workload::release() {
  for (instance& each : instances_) each.release();
}

void workload::fill_on_device() {
  for (std::size_t i = 0; i < instances_.size(); ++i) {
    if (instances_[i].is_occupied()) {
      instances_[i].upload_inputs(inputs_[i]);
    } else {
      instances_[i].fill_on_device(seed_of(i, seed_));
    }
  }
}

void workload::write_inputs() {
  for (std::size_t i = 0; i < instances_.size(); ++i) instances_[i].write_inputs(inputs_[i]);
}

void workload::to_device() {
  for (const instance& each : instances_) each.to_device(!fills_on_device_);
}

void workload::launch() {
  for (const instance& each : instances_) each.launch();
}

void workload::to_host() {
  for (const instance& each : instances_) each.to_host();
}

void workload::wait() {
  for (const instance& each : instances_) each.wait();
}

void workload::read_outputs() {
  for (const instance& each : instances_) checksum_ = each.read_outputs();
}

void workload::run_once() {
  for (const instance& each : instances_) {
    each.to_device(!fills_on_device_);
    each.launch();
    each.to_host();
  }
  wait();
}

void workload::reset(std::uint32_t seed) {
  inputs_.clear();
  for (std::size_t i = 0; i < instances_.size(); ++i) {
    inputs_.push_back(tiles_of(plan_.descriptor(), seed_of(i, seed)));
    instances_[i].poison_outputs();
  }
  seed_ = seed;
  if (fills_on_device_) {
    to_device();
    fill_on_device();
  } else {
    write_inputs();
  }
  wait();
}

void workload::verify(const std::function<void()>& run, unsigned launches, bool clears) {
  for (verification_pass pass : verification_passes(plan_.descriptor(), options_)) {
    reset(pass.seed);
    for (unsigned i = 0; i < pass.runs; ++i) run();
    pass.runs = clears ? 1 : pass.runs * launches;
    for (std::size_t i = 0; i < instances_.size(); ++i) {
      instances_[i].check(clears ? with_outputs_zeroed(plan_.descriptor(), inputs_[i]) : inputs_[i],
                          pass);
    }
  }
}

}  // namespace sdk
}  // namespace gpusweep
