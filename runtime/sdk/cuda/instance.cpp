#include "sdk/cuda/instance.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "sdk/cuda/examination/compare_kernels.hpp"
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

void instance::allocate(std::size_t margin) {
  margin_ = margin;
  for (const argument& each : subject_->descriptor().arguments) {
    buffers_.emplace_back(mode_, each, stream(), margin);
    addresses_.push_back(buffers_.back().address());
    if (each.use == role::scratch)
      paint(buffers_.size() - 1, 0, static_cast<std::size_t>(each.bytes()), 0);
  }
  binding_ = subject_->bind(addresses_, lane_);
}

void instance::release() {
  binding_.reset();
  addresses_.clear();
  buffers_.clear();
}

bool instance::moves_data() const {
  return std::any_of(buffers_.begin(), buffers_.end(),
                     [](const buffer& each) { return is_copied(each.mode()); }) ||
         is_copied(mode_) || mode_ == memory_mode::managed_prefetch ||
         mode_ == memory_mode::managed_attached;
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
    if (tiles_[i].source.is_copy_of(tiles[i])) continue;
    if (tiles_[i].bytes != bytes.size()) tiles_[i].data = allocate_device(bytes.size());
    tiles_[i].bytes = bytes.size();
    tiles_[i].source = tiles[i];
    upload(tiles_[i].data.get(), bytes);
  }
}

void instance::repeat_tile(std::size_t i) const {
  launch_repeat(buffers_[i].on_device(), bytes_of(i), tiles_[i].data.get(), tiles_[i].bytes,
                stream());
  buffers_[i].to_array(stream());
}

void instance::fill_on_device(std::uint32_t seed) const {
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    const argument& each = argument_at(i);
    if (tiles_[i].data) {
      repeat_tile(i);
    } else if (each.is_input()) {
      launch_fill(addresses_[i], each.type, static_cast<std::size_t>(each.count),
                  pattern_of(each, i, seed), stream());
    }
  }
}

void instance::poison(const paints& with) const {
  paints_ = with;
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    const argument& each = argument_at(i);
    const std::size_t guard = std::max(margin_, each.guard_bytes);
    if (!each.is_input()) paint(i, 0, bytes_of(i), each.first_byte(with));
    if (guard != 0)
      paint(i, static_cast<std::ptrdiff_t>(bytes_of(i)), guard, each.guard_byte(with));
    if (margin_ != 0)
      paint(i, -static_cast<std::ptrdiff_t>(margin_), margin_, each.guard_byte(with));
  }
  subject_->restore(transfers(), lane_);
}

void instance::renew_outputs() const {
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    const argument& each = argument_at(i);
    if (!each.is_input()) paint(i, 0, bytes_of(i), each.first_byte(paints_));
    if (each.use == role::inout) repeat_tile(i);
  }
  subject_->restore(transfers(), lane_);
}

void instance::compare_with_first(std::size_t i, unsigned* differs, cudaStream_t on) const {
  buffers_[i].from_array(on);
  if (argument_at(i).is_input()) {
    launch_compare_with_tile(buffers_[i].on_device(), bytes_of(i), tiles_[i].data.get(),
                             tiles_[i].bytes, differs, on);
  } else {
    launch_compare_with_byte(buffers_[i].on_device(), bytes_of(i),
                             argument_at(i).first_byte(paints_), differs, on);
  }
}

void instance::restore(const std::vector<pattern_tile>& tiles, reset_rule least) const {
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    const argument& each = argument_at(i);
    if (each.reset < least) continue;
    if (!each.is_input()) {
      if (is_managed(mode_)) wait();
      paint(i, 0, bytes_of(i), each.first_byte());
    } else if (is_with_host_ && buffers_[i].on_host() != nullptr) {
      // On a Jetson, the host may touch no managed memory while the device works.
      wait();
      tiles[i].write(buffers_[i].on_host(), bytes_of(i));
    } else if (is_occupied()) {
      upload_input(i, tiles[i]);
    } else {
      repeat_tile(i);
    }
  }
  if (subject_->descriptor().own_state >= least) subject_->restore(transfers(), lane_);
  wait();
}

void instance::paint(std::size_t i, std::ptrdiff_t offset, std::size_t bytes,
                     unsigned char value) const {
  void* const on_host = buffers_[i].on_host();
  if (on_host != nullptr) std::memset(static_cast<char*>(on_host) + offset, value, bytes);
  if (on_host != nullptr && !is_copied(buffers_[i].mode())) return;
  void* const on_device = static_cast<char*>(buffers_[i].on_device()) + offset;
  if (is_occupied()) {
    upload(on_device, std::vector<unsigned char>(bytes, value));
    return;
  }
  GPUSWEEP_CUDA(cudaMemsetAsync(on_device, value, bytes, stream()));
  if (offset == 0) buffers_[i].to_array(stream());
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

void instance::upload_input(std::size_t i, const pattern_tile& tile) const {
  std::vector<unsigned char> bytes(bytes_of(i));
  tile.write(bytes.data(), bytes.size());
  upload(buffers_[i].on_device(), bytes);
  buffers_[i].to_array(transfers());
}

void instance::upload_inputs(const std::vector<pattern_tile>& tiles) const {
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    if (argument_at(i).is_input()) upload_input(i, tiles[i]);
  }
}

void instance::clear(std::size_t i, cudaStream_t other) const {
  GPUSWEEP_CUDA(cudaMemsetAsync(buffers_[i].on_device(), 0, bytes_of(i), other));
  buffers_[i].to_array(other);
}

void instance::clear_outputs_on(cudaStream_t other) const {
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    if (argument_at(i).is_output()) clear(i, other);
  }
}

void instance::to_device(bool with_contents) const {
  is_with_host_ = false;
  for (std::size_t i = 0; i < buffers_.size(); ++i)
    buffers_[i].to_device(with_contents && argument_at(i).is_input(), transfers());
}

void instance::to_host() const {
  is_with_host_ = true;
  for (std::size_t i = 0; i < buffers_.size(); ++i)
    buffers_[i].to_host(argument_at(i).is_output(), transfers());
}

const void* instance::read(std::size_t i, std::ptrdiff_t offset, std::size_t bytes) const {
  if (const void* on_host = buffers_[i].on_host())
    return static_cast<const char*>(on_host) + offset;
  return downloader_.fetch(static_cast<const char*>(buffers_[i].on_device()) + offset, bytes,
                           transfers());
}

void instance::inspect(const std::function<void(const output_reader&)>& with) const {
  const auto read = [&](std::size_t i, std::size_t offset, std::size_t bytes) {
    return this->read(i, static_cast<std::ptrdiff_t>(offset), bytes);
  };
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    if (is_resident(mode_) && argument_at(i).is_output()) buffers_[i].from_array(transfers());
  }
  check_guards(subject_->descriptor(), read);
  with(read);
}

}  // namespace sdk
}  // namespace gpusweep
