#pragma once

#include <functional>
#include <type_traits>
#include <vector>

namespace gpusweep {

// What a function, or a pointer to a member, gives for each item.
template <class Range, class Function>
auto transformed(Range&& items, Function function) {
  std::vector<std::decay_t<std::invoke_result_t<Function&, decltype(*std::begin(items))>>> all;
  all.reserve(std::size(items));
  for (auto& each : items) all.push_back(std::invoke(function, each));
  return all;
}

}  // namespace gpusweep
