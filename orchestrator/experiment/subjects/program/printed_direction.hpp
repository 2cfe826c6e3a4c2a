#pragma once

#include <optional>
#include <string>

#include "model/metric.hpp"

namespace gpusweep {

// Which way is better for a printed metric that doesn't say. That is nothing unless its unit, the
// words beside the number in its pattern, or its name show it.
std::optional<direction> printed_direction(const metric& measured, const std::string& pattern);

}  // namespace gpusweep
