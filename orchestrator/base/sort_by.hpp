#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <vector>

namespace gpusweep {

// Sorts by a key that is worked out once for each item. Items with equal keys keep their order.
template <class Item, class Function>
void sort_by(std::vector<Item>& items, Function key_of) {
  std::multimap<std::decay_t<std::invoke_result_t<Function&, Item&>>, Item> sorted;
  for (const Item& each : items) sorted.emplace(std::invoke(key_of, each), each);
  std::ranges::transform(sorted, items.begin(), [](const auto& each) { return each.second; });
}

}  // namespace gpusweep
