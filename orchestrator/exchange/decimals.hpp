#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// Numbers as spreadsheets of any country write them: 1234.5, 1,234.5, 1.234,5, 1 234,5.

namespace gpusweep {

enum class decimal_mark : std::uint8_t { point, comma };
constexpr auto enum_names(decimal_mark /*tag*/) {
  return std::to_array<std::string_view>({"point", "comma"});
}

// With a decimal point and no grouping, if the text is a number under that mark.
std::optional<std::string> plain_number(std::string_view text, decimal_mark mark);

// The mark that a number proves, as 1,5 does and 1,234 doesn't.
std::optional<decimal_mark> mark_shown_by(std::string_view text);

}  // namespace gpusweep
