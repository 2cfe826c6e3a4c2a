#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace gpusweep {

// Finds an item by name in a list that mostly grows at its end. It catches up at each search, so
// the list's owner needn't tell it of changes. Not for several threads at once.
class name_index {
 public:
  template <class Item, class NameOf>
  const Item* find(const std::vector<Item>& items, std::string_view name, NameOf name_of) const {
    if (items.size() > few) {
      if (!knows(items, name_of)) positions_.clear();
      for (std::size_t i = positions_.size(); i < items.size(); ++i)
        positions_.emplace(std::invoke(name_of, items[i]), i);
      const auto found = positions_.find(name);
      if (found == positions_.end()) return nullptr;
      if (std::invoke(name_of, items[found->second]) == name) return &items[found->second];
    }
    for (const Item& each : items) {
      if (std::invoke(name_of, each) == name) return &each;
    }
    return nullptr;
  }

 private:
  static constexpr std::size_t few = 16;

  // Whether the last item that was indexed is still in its place.
  template <class Item, class NameOf>
  bool knows(const std::vector<Item>& items, NameOf name_of) const {
    if (positions_.empty() || positions_.size() > items.size()) return false;
    const auto last = positions_.find(std::invoke(name_of, items[positions_.size() - 1]));
    return last != positions_.end() && last->second == positions_.size() - 1;
  }

  mutable std::map<std::string, std::size_t, std::less<>> positions_;
};

}  // namespace gpusweep
