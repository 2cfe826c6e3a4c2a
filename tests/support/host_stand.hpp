#pragma once

#include <bit>
#include <cstring>
#include <optional>
#include <utility>

#include "audit/audit.hpp"

namespace gpusweep::sdk {

inline own_buffer buffer_named(const std::string& name, role use, std::uint64_t count,
                               element_type type = element_type::float32) {
  own_buffer made;
  made.name = name;
  made.type = {type, 1, true};
  made.use = use;
  made.shape = {count, 1, count * size_of(type)};
  made.fill.most = is_real(type) ? 1 : 255;
  made.fill.is_unbounded = true;
  return made;
}

// Runs a function of the host where the audit would run a kernel.
class host_stand : public test_stand {
 public:
  using body = std::function<void(host_stand&)>;

  host_stand(std::vector<own_buffer> buffers, body run_once) : body_(std::move(run_once)) {
    layout_.buffers = std::move(buffers);
    for (const own_buffer& each : layout_.buffers)
      memory_.emplace_back(each.shape.bytes() + 2 * margin_bytes);
  }

  template <class Item = float>
  Item* at(std::size_t buffer) {
    return reinterpret_cast<Item*>(&memory_[buffer][margin_bytes]);
  }

  [[nodiscard]] float unwritten_shared() const {
    return std::bit_cast<float>(0x01010101U * paints_.shared_memory);
  }

  [[nodiscard]] const pipeline& layout() const override { return layout_; }
  [[nodiscard]] const std::vector<pattern_tile>& inputs() const override { return inputs_; }

  void load(std::vector<pattern_tile> inputs, const paints& with) override {
    inputs_ = std::move(inputs);
    paints_ = with;
    for (std::size_t i = 0; i < memory_.size(); ++i) {
      const bool is_read = layout_.buffers[i].use == role::in;
      std::ranges::fill(memory_[i], is_read ? with.beside_inputs : with.beside_outputs);
      if (is_read) inputs_[i].write(at(i), bytes_of(i));
    }
  }

  // A body may ask, and then keep to no usual order.
  [[nodiscard]] bool is_skewed() const { return !skew_.expired(); }
  std::shared_ptr<void> skew_warps(skew_aim /*aim*/) override {
    std::shared_ptr<void> handle = std::make_shared<bool>();
    skew_ = handle;
    return handle;
  }

  // A body may keep a count here from its first call.
  std::optional<int>& kept() { return kept_; }
  std::shared_ptr<void> start_afresh() override {
    return {&kept_, [this, usual = std::exchange(kept_, {})](void*) { kept_ = usual; }};
  }

  void run() override {
    for (std::size_t i = 0; i < memory_.size(); ++i) {
      const own_buffer& each = layout_.buffers[i];
      if (each.use == role::inout) inputs_[i].write(at(i), bytes_of(i));
      if (each.use == role::out) std::memset(at(i), paints_.outputs, bytes_of(i));
      if (each.use == role::scratch)
        std::memset(at(i), each.needs_zeros ? 0 : paints_.scratch, bytes_of(i));
    }
    body_(*this);
  }

  const void* read(std::size_t buffer, std::ptrdiff_t offset, std::size_t /*bytes*/) override {
    return at<char>(buffer) + offset;
  }

  output_view view(std::size_t buffer) override {
    return {&layout_.buffers[buffer],
            [this, buffer](std::size_t offset, std::size_t) { return at<char>(buffer) + offset; },
            nullptr, nullptr};
  }

  output_view copy_of(std::size_t buffer) override {
    const auto copy = std::make_shared<std::string>(at<char>(buffer), bytes_of(buffer));
    return {&layout_.buffers[buffer],
            [copy](std::size_t offset, std::size_t) { return copy->data() + offset; }, nullptr,
            copy};
  }

 private:
  [[nodiscard]] std::size_t bytes_of(std::size_t i) const {
    return layout_.buffers[i].shape.bytes();
  }

  pipeline layout_;
  body body_;
  std::weak_ptr<void> skew_;
  std::optional<int> kept_;
  std::vector<std::vector<unsigned char>> memory_;
  std::vector<pattern_tile> inputs_;
  paints paints_ = usual_paints;
};

}  // namespace gpusweep::sdk
