#include "sdk/cuda/instance.hpp"

#include <cstring>
#include <numeric>

#include "sdk/cuda/service_kernels.hpp"

namespace gpusweep {
namespace sdk {

instance::instance(const subject& measured, memory_mode mode, owned_stream stream, std::size_t lane)
    : subject_(&measured),
      mode_(mode),
      lane_(lane),
      stream_(std::move(stream)),
      tiles_(measured.descriptor().arguments.size()) {
  buffers_.reserve(measured.descriptor().arguments.size());
  addresses_.reserve(measured.descriptor().arguments.size());
}

void instance::allocate() {
  for (const argument& each : subject_->descriptor().arguments) {
    const bool is_scratch = each.use == role::scratch;
    const auto bytes = static_cast<std::size_t>(each.bytes());
    buffers_.emplace_back(is_scratch && !is_resident(mode_) ? memory_mode::device : mode_,
                          bytes + each.guard_bytes, stream());
    addresses_.push_back(buffers_.back().on_device());
    if (is_scratch) paint(buffers_.size() - 1, 0, bytes, 0);
  }
}

void instance::release() {
  addresses_.clear();
  buffers_.clear();
}

void instance::write_inputs(const std::vector<pattern_tile>& tiles) const {
  if (is_resident(mode_)) return;
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    if (argument_at(i).is_input()) tiles[i].write(buffers_[i].on_host(), bytes_of(i));
  }
}

std::uint64_t instance::read_outputs() const {
  std::uint32_t sum = 0;
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    if (is_resident(mode_) || !argument_at(i).is_output()) continue;
    const auto* words = static_cast<const std::uint32_t*>(buffers_[i].on_host());
    const std::size_t count = bytes_of(i) / sizeof(*words);
    sum = std::accumulate(words, words + count, sum);
  }
  return sum;
}

void instance::stage(const std::vector<pattern_tile>& tiles) {
  for (std::size_t i = 0; i < tiles_.size(); ++i) {
    if (!argument_at(i).is_input() || !argument_at(i).contents) continue;
    const std::vector<unsigned char>& bytes = tiles[i].bytes();
    if (tiles_[i].bytes != bytes.size()) tiles_[i] = {allocate_device(bytes.size()), bytes.size()};
    upload(tiles_[i].data.get(), bytes);
  }
}

void instance::fill_on_device(std::uint32_t seed) const {
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    const argument& each = argument_at(i);
    if (tiles_[i].data) {
      launch_repeat(addresses_[i], bytes_of(i), tiles_[i].data.get(), tiles_[i].bytes, stream());
    } else if (each.is_input()) {
      launch_fill(addresses_[i], each.type, static_cast<std::size_t>(each.count),
                  pattern_of(each, i, seed), stream());
    }
  }
}

void instance::poison() const {
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    const argument& each = argument_at(i);
    if (!each.is_input()) paint(i, 0, bytes_of(i), each.use == role::out ? poison_byte : 0);
    if (each.guard_bytes != 0) paint(i, bytes_of(i), each.guard_bytes, each.guard_byte());
  }
}

void instance::paint(std::size_t i, std::size_t offset, std::size_t bytes,
                     unsigned char value) const {
  void* const on_host = buffers_[i].on_host();
  if (on_host != nullptr) std::memset(static_cast<char*>(on_host) + offset, value, bytes);
  if (on_host != nullptr && !is_copied(mode_)) return;
  void* const on_device = static_cast<char*>(addresses_[i]) + offset;
  if (is_occupied()) {
    upload(on_device, std::vector<unsigned char>(bytes, value));
    return;
  }
  GPUSWEEP_CUDA(cudaMemsetAsync(on_device, value, bytes, stream()));
  // On a Jetson, the host may touch no managed memory while the device works.
  if (is_managed(mode_)) wait();
}

void instance::set_occupied(bool occupied) {
  side_stream_ = occupied ? make_stream({stream_kind::non_blocking, 0}) : owned_stream();
}

void instance::upload(void* to, const std::vector<unsigned char>& bytes) const {
  GPUSWEEP_CUDA(
      cudaMemcpyAsync(to, bytes.data(), bytes.size(), cudaMemcpyHostToDevice, transfers()));
  wait();
}

void instance::upload_inputs(const std::vector<pattern_tile>& tiles) const {
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    if (!argument_at(i).is_input()) continue;
    std::vector<unsigned char> bytes(bytes_of(i));
    tiles[i].write(bytes.data(), bytes.size());
    upload(addresses_[i], bytes);
  }
}

void instance::clear_outputs_on(cudaStream_t other) const {
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    if (argument_at(i).is_output())
      GPUSWEEP_CUDA(cudaMemsetAsync(addresses_[i], 0, bytes_of(i), other));
  }
}

void instance::to_device(bool with_contents) const {
  for (std::size_t i = 0; i < buffers_.size(); ++i)
    buffers_[i].to_device(with_contents && argument_at(i).is_input(), transfers());
}

void instance::to_host() const {
  for (std::size_t i = 0; i < buffers_.size(); ++i)
    buffers_[i].to_host(argument_at(i).is_output(), transfers());
}

void instance::inspect(const std::function<void(const output_reader&)>& with) const {
  const auto read = [&](std::size_t i, std::size_t offset, std::size_t bytes) -> const void* {
    if (!is_resident(mode_)) return static_cast<const char*>(buffers_[i].on_host()) + offset;
    return downloader_.fetch(static_cast<const char*>(addresses_[i]) + offset, bytes, transfers());
  };
  check_guards(subject_->descriptor(), read);
  with(read);
}

}  // namespace sdk
}  // namespace gpusweep
