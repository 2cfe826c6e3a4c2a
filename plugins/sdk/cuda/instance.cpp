#include "sdk/cuda/instance.hpp"

#include <cstring>
#include <numeric>

#include "sdk/cuda/service_kernels.hpp"

namespace gpusweep {
namespace sdk {

instance::instance(const launch_plan& plan, memory_mode mode, const stream_spec& spec)
    : plan_(&plan), mode_(mode), stream_(make_stream(spec)) {
  buffers_.reserve(plan.descriptor().arguments.size());
  addresses_.reserve(plan.descriptor().arguments.size());
}

void instance::allocate() {
  for (const argument& each : plan_->descriptor().arguments) {
    buffers_.emplace_back(mode_, static_cast<std::size_t>(each.bytes()), stream());
    addresses_.push_back(buffers_.back().on_device());
  }
}

void instance::release() {
  addresses_.clear();
  buffers_.clear();
}

void instance::write_inputs(const std::vector<pattern_tile>& tiles) const {
  if (is_resident(mode_)) return;
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    if (argument_at(i).is_input()) tiles[i].write(buffers_[i].on_host(), buffers_[i].bytes());
  }
}

std::uint64_t instance::read_outputs() const {
  std::uint32_t sum = 0;
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    if (is_resident(mode_) || !argument_at(i).is_output()) continue;
    const auto* words = static_cast<const std::uint32_t*>(buffers_[i].on_host());
    sum = std::accumulate(words, words + buffers_[i].bytes() / sizeof(*words), sum);
  }
  return sum;
}

void instance::fill_on_device(std::uint32_t seed) const {
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    const argument& each = argument_at(i);
    if (!each.is_input()) continue;
    launch_fill(addresses_[i], each.type, static_cast<std::size_t>(each.count),
                pattern_of(each, i, seed), stream());
  }
}

void instance::poison_outputs() const {
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    if (argument_at(i).use != role::out) continue;
    const buffer& output = buffers_[i];
    if (!is_resident(mode_)) std::memset(output.on_host(), poison_byte, output.bytes());
    if (!is_resident(mode_) && !is_copied(mode_)) continue;
    if (is_occupied()) {
      upload(i, std::vector<unsigned char>(output.bytes(), poison_byte));
    } else {
      GPUSWEEP_CUDA(cudaMemsetAsync(output.on_device(), poison_byte, output.bytes(), stream()));
    }
  }
}

void instance::set_occupied(bool occupied) {
  side_stream_ = occupied ? make_stream({stream_kind::non_blocking, 0}) : owned_stream();
}

void instance::upload(std::size_t i, const std::vector<unsigned char>& bytes) const {
  GPUSWEEP_CUDA(cudaMemcpyAsync(addresses_[i], bytes.data(), bytes.size(), cudaMemcpyHostToDevice,
                                transfers()));
  wait();
}

void instance::upload_inputs(const std::vector<pattern_tile>& tiles) const {
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    if (!argument_at(i).is_input()) continue;
    std::vector<unsigned char> bytes(buffers_[i].bytes());
    tiles[i].write(bytes.data(), bytes.size());
    upload(i, bytes);
  }
}

void instance::clear_outputs_on(cudaStream_t other) const {
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    if (argument_at(i).is_output())
      GPUSWEEP_CUDA(cudaMemsetAsync(addresses_[i], 0, buffers_[i].bytes(), other));
  }
}

void instance::to_device(bool with_contents) const {
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    buffers_[i].to_device(with_contents && argument_at(i).is_input(), transfers());
  }
}

void instance::to_host() const {
  for (std::size_t i = 0; i < buffers_.size(); ++i)
    buffers_[i].to_host(argument_at(i).is_output(), transfers());
}

void instance::check(const std::vector<pattern_tile>& before, const verification_pass& pass) const {
  std::vector<unsigned char> staging;
  const auto read = [&](std::size_t i, std::size_t offset, std::size_t bytes) -> const void* {
    if (!is_resident(mode_)) return static_cast<const char*>(buffers_[i].on_host()) + offset;
    staging.resize(bytes);
    GPUSWEEP_CUDA(cudaMemcpyAsync(staging.data(), static_cast<const char*>(addresses_[i]) + offset,
                                  bytes, cudaMemcpyDeviceToHost, transfers()));
    wait();
    return staging.data();
  };
  check_outputs(plan_->descriptor(), before, pass, read);
}

}  // namespace sdk
}  // namespace gpusweep
