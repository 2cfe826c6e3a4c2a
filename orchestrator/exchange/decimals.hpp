#pragma once

#include <optional>
#include <string>
#include <string_view>

// Numbers as spreadsheets of any country write them: 1234.5, 1,234.5, 1.234,5, 1 234,5.

#include "base/enum_names.hpp"

namespace gpusweep {

GPUSWEEP_ENUM(decimal_mark, point, comma);

// With a decimal point and no grouping, if the text is a number under that mark.
std::optional<std::string> plain_number(std::string_view text, decimal_mark mark);

// The mark that a number proves, as 1,5 does and 1,234 doesn't.
std::optional<decimal_mark> mark_shown_by(std::string_view text);

}  // namespace gpusweep
