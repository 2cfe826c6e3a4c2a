#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

namespace gpusweep::traces {

// Of items that come in any order, keeps those with the least `start_ns`, in bounded memory.
template <class Item>
class earliest {
 public:
  explicit earliest(std::size_t most) : most_(most) {}

  // The earliest start of an item that was left out.
  [[nodiscard]] std::int64_t cut_ns() const { return cut_ns_; }
  [[nodiscard]] std::int64_t left_out() const { return left_out_; }

  // Counts an item that is too late, which saves making it.
  bool leaves_out(std::int64_t start_ns) {
    if (start_ns >= cut_ns_) ++left_out_;
    return start_ns >= cut_ns_;
  }

  // Their source has left out so many by itself. Call it before the first add().
  void leave_out_from(std::int64_t start_ns, std::int64_t count) {
    cut_ns_ = std::min(cut_ns_, start_ns);
    left_out_ += count;
  }

  void add(const Item& item) {
    if (leaves_out(item.start_ns)) return;
    // Growing by steps would hold two copies at once. Pages that are only reserved cost nothing.
    if (items_.size() == few) items_.reserve(std::min(most_, many) + 1);
    items_.push_back(item);
    if (items_.size() <= most_) return;
    ++left_out_;
    if (!std::exchange(is_heap_, true)) {
      std::ranges::make_heap(items_, {}, &Item::start_ns);
    } else {
      std::ranges::push_heap(items_, {}, &Item::start_ns);
    }
    std::ranges::pop_heap(items_, {}, &Item::start_ns);
    cut_ns_ = items_.back().start_ns;
    items_.pop_back();
  }

  // They all start before cut_ns().
  std::vector<Item> take() {
    left_out_ += static_cast<std::int64_t>(
        std::erase_if(items_, [&](const Item& each) { return each.start_ns >= cut_ns_; }));
    return std::move(items_);
  }

 private:
  static constexpr std::size_t few = std::size_t{1} << 14U;
  static constexpr std::size_t many = std::size_t{1} << 22U;

  std::size_t most_;
  std::vector<Item> items_;
  bool is_heap_ = false;  // with the latest on top, once there have been too many
  std::int64_t cut_ns_ = std::numeric_limits<std::int64_t>::max();
  std::int64_t left_out_ = 0;
};

}  // namespace gpusweep::traces
