#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"

namespace gpusweep {

// Declares an enum that users see, under the names of its values.
#define GPUSWEEP_ENUM(name, ...)                        \
  enum class name : std::uint8_t;                       \
  constexpr std::string_view enum_names(name /*tag*/) { \
    return #__VA_ARGS__;                                \
  }                                                     \
  enum class name : std::uint8_t { __VA_ARGS__ }

template <class Enum>
const std::vector<std::string>& all_names() {
  static const auto names = split(replace_all(std::string(enum_names(Enum{})), " ", ""), ',');
  return names;
}

template <class Enum>
std::string name_of(Enum value) {
  return all_names<Enum>().at(static_cast<std::size_t>(value));
}

template <class Enum>
std::optional<Enum> find_named(std::string_view name) {
  const auto& names = all_names<Enum>();
  const auto found = std::ranges::find(names, name);
  return found != names.end() ? std::optional(static_cast<Enum>(found - names.begin()))
                              : std::nullopt;
}

template <class Enum>
Enum parse_named(std::string_view name, std::string_view what) {
  if (const auto value = find_named<Enum>(fold(name))) return *value;
  throw input_error("unknown " + std::string(what) + " " + json_quote(name) +
                    suggest(name, all_names<Enum>()));
}

}  // namespace gpusweep
