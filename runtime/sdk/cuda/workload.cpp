#include "sdk/cuda/workload.hpp"

#include <algorithm>

#include "sdk/cuda/compat.hpp"
#include "sdk/cuda/device.hpp"
#include "sdk/cuda/examination/wear.hpp"

namespace gpusweep {
namespace sdk {

void require_room_for(memory_mode mode, double bytes) {
  std::size_t free = 0;
  std::size_t total = 0;
  GPUSWEEP_CUDA(cudaMemGetInfo(&free, &total));
  require_room(mode, bytes, device(), static_cast<double>(free), free_host_bytes());
}

workload::workload(const cell& cell, const recorder& out, stream_choice choice, subject_maker make)
    : workload(cell, out, choice, make, make_stream) {}

workload::workload(const cell& cell, const recorder& out, const stream_maker& place)
    : workload(cell, out, stream_choice::fresh, make_subject, place) {}

workload::workload(const cell& cell, const recorder& out, stream_choice choice, subject_maker make,
                   const stream_maker& place)
    : options_(cell.options()),
      mode_(memory_mode_named(cell.text("memory"))),
      fills_on_device_(is_resident(mode_) || cell.is("init", "device")) {
  std::vector<stream_spec> streams = resolve_streams(cell, device());
  subject_ = make(cell, streams.size());
  subject_->examine(cell, out);
  out.average_over(behaviour().period);
  out.name_parts({subject_->part_names(), subject_->names_parts_by_kernel()});
  if (!subject_->is_verified()) {
    out.fact("verified", false);
    out.note("unverified: " + behaviour().doubt);
  }
  for (const std::string& each : behaviour().notes) out.note(each);
  if (behaviour().uses_legacy_stream) streams.assign(streams.size(), {stream_kind::legacy, 0});
  if (subject_->plan() != nullptr) {
    out.fact("resolved_blocks", plan().shape().blocks.text());
    out.fact("resolved_threads", plan().shape().threads.text());
  }

  require_mode(mode_, device());
  require_room_for(mode_, static_cast<double>(subject_->descriptor().buffer_bytes()) *
                              static_cast<double>(streams.size()));
  if (mode_ == memory_mode::pool) pool_retain(device_index(), true);

  // Attached memory is tied to its stream.
  has_plain_stream_ = streams.size() == 1 && streams.front().kind == stream_kind::non_blocking &&
                      streams.front().priority == 0 && mode_ != memory_mode::managed_attached;
  const bool lasts = has_plain_stream_ && choice == stream_choice::lasting;
  instances_.reserve(streams.size());
  for (const stream_spec& spec : streams) {
    instances_.emplace_back(*subject_, mode_, lasts ? lasting_stream() : place(spec),
                            instances_.size());
  }
  allocate();
  wait();
  reset(0);
  if (!behaviour().is_host_code) return;
  run_once();
  reset(0);
}

workload::~workload() {
  if (mode_ != memory_mode::pool) return;
  instances_.clear();
  cudaDeviceSynchronize();
  pool_retain(device_index(), false);
}

const launch_plan& workload::plan() const {
  if (subject_->plan() == nullptr)
    throw unsupported("this needs a kernel that gpusweep launches itself, not a host function");
  return *subject_->plan();
}

void workload::require_capturable() const {
  if (behaviour().waits)
    throw unsupported("a function that waits for the device can't be captured in a graph");
  if (behaviour().uses_legacy_stream)
    throw unsupported("a function that uses the default stream can't be captured in a graph");
}

void workload::announce_resets(const recorder& out, std::uint64_t runs_in_a_sample) {
  if (behaviour().resets.empty()) return;
  if (behaviour().remembers && runs_in_a_sample > 1) {
    throw unsupported(
        "it runs faster on inputs that it has seen, so several runs in one sample can't be timed");
  }
  out.note(behaviour().resets);
  if (runs_in_a_sample > 1)
    out.note("of the runs in one sample, only the first has fresh contents");
  for (std::size_t i = 0; i < instances_.size(); ++i) instances_[i].stage(inputs_[i]);
  restores_ = true;
}

void workload::vary_inputs() {
  if (!behaviour().remembers) return;
  seed_ = unseen_seed();
  for (std::size_t i = 0; i < instances_.size(); ++i) {
    inputs_[i] = tiles_of(subject_->descriptor(), seed_of(i));
    instances_[i].stage(inputs_[i]);
    instances_[i].forget();
  }
}

void workload::restore() {
  if (!restores_) return;
  vary_inputs();
  for (std::size_t i = 0; i < instances_.size(); ++i)
    instances_[i].restore(inputs_[i], reset_rule::always);
}

double workload::bytes() const {
  return subject_->descriptor().bytes * static_cast<double>(instances_.size());
}

double workload::flops() const {
  return subject_->descriptor().flops * static_cast<double>(instances_.size());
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
      instances_[i].fill_on_device(seed_of(i));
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

std::uint32_t workload::seed_of(std::size_t instance) const {
  return seed_ + (subject_->descriptor().streams_differ
                      ? static_cast<std::uint32_t>(instance) * 0x10001U
                      : 0);
}

void workload::reset(std::uint32_t seed) {
  seed_ = seed;
  inputs_.clear();
  for (std::size_t i = 0; i < instances_.size(); ++i) {
    inputs_.push_back(tiles_of(subject_->descriptor(), seed_of(i)));
    instances_[i].poison();
    if (fills_on_device_ && !instances_[i].is_occupied()) instances_[i].stage(inputs_[i]);
  }
  if (fills_on_device_) {
    to_device();
    fill_on_device();
  } else {
    write_inputs();
  }
  wait();
}

// What a kernel keeps from run to run has drifted by then, and only the kernel has had inputs whose
// last digits were changed.
bool workload::has_timed_pass() const {
  const kernel_descriptor& kernel = subject_->descriptor();
  return checks_timed_ && !behaviour().remembers && kernel.own_state == reset_rule::never &&
         std::none_of(kernel.arguments.begin(), kernel.arguments.end(), [](const argument& each) {
           return each.use == role::inout || (each.use == role::scratch && each.needs_zeros);
         });
}

void workload::prepare_verification(unsigned launches, bool clears) {
  std::vector<verification_pass> passes = verification_passes(subject_->descriptor(), options_);
  for (verification_pass& each : passes) each.runs = clears ? 1 : each.runs * launches;
  if (has_timed_pass()) passes.push_back({seed_, 1, false});
  judges_ = subject_->judges(passes, clears);
}

void workload::verify(const std::function<void()>& run, unsigned launches, bool clears) {
  if (judges_.empty()) prepare_verification(launches, clears);
  const std::vector<verification_pass> passes =
      verification_passes(subject_->descriptor(), options_);
  const auto hold_to = [this](const output_judge& judge) {
    for (std::size_t i = 0; i < instances_.size(); ++i)
      instances_[i].inspect([&](const output_reader& read) { judge(inputs_[i], read); });
  };
  try {
    if (judges_.size() > passes.size()) hold_to(judges_.back());
  } catch (const wrong_result& difference) {
    throw wrong_result(concat("after the timed runs, ", difference.what()));
  }
  for (std::size_t k = 0; k < passes.size(); ++k) {
    reset(passes[k].seed);
    for (unsigned i = 0; i < passes[k].runs; ++i) run();
    hold_to(judges_[k]);
  }
  judges_.clear();
}

}  // namespace sdk
}  // namespace gpusweep
