#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace gpusweep {

// Text that JSON output holds as a value of its own rather than as a string.
struct raw_json {
  std::string text;
  bool operator==(const raw_json&) const = default;
};

using field = std::variant<std::monostate, std::int64_t, double, std::string, raw_json>;

template <class T>
field maybe(const std::optional<T>& value) {
  return value ? field(*value) : field();
}

// Empty text is null.
inline field maybe(const std::string& text) {
  return text.empty() ? field() : field(text);
}

// Rows on their way to the user, in whichever format.
struct table {
  std::vector<std::string> columns;
  std::vector<std::vector<field>> rows;
};

}  // namespace gpusweep
