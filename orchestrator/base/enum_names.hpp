#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/error.hpp"
#include "model/text.hpp"

namespace gpusweep {

// An enum that users see declares `enum_names(Enum)` beside itself, returning its names in order.

template <class Enum>
std::string name_of(Enum value) {
  return std::string(enum_names(Enum{}).at(static_cast<std::size_t>(value)));
}

template <class Enum>
std::vector<std::string> all_names() {
  const auto names = enum_names(Enum{});
  return {names.begin(), names.end()};
}

template <class Enum>
std::optional<Enum> find_named(std::string_view name) {
  const auto names = enum_names(Enum{});
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) return std::nullopt;
  return static_cast<Enum>(found - names.begin());
}

template <class Enum>
Enum parse_named(std::string_view name, std::string_view what) {
  if (const auto value = find_named<Enum>(fold(name))) return *value;
  throw input_error("unknown " + std::string(what) + " " + json_quote(name) +
                    suggest(name, all_names<Enum>()));
}

}  // namespace gpusweep
