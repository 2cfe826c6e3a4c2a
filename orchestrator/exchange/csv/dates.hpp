#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/enum_names.hpp"

namespace gpusweep {

// How to read 01/02/2024.
GPUSWEEP_ENUM(date_order, dmy, mdy);

// The order that a date proves, as 13/02/2024 does.
std::optional<date_order> order_shown_by(std::string_view text);

// To ISO 8601 in UTC, from ISO forms, RFC 2822, 13.02.2024, 02/13/2024, month names, 12-hour clocks
// and Unix time. Without a zone it is UTC. Throws an input_error without a position.
std::string parse_date(std::string_view text, std::optional<date_order> order = {});

}  // namespace gpusweep
