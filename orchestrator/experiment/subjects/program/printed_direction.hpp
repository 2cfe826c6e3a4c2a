#pragma once

#include <string>

#include "model/metric.hpp"

namespace gpusweep {

// Which way is better for a printed metric that doesn't say. It is `higher` if its unit, the words
// beside the number in its pattern, or its name show a rate.
direction printed_direction(const metric& measured, const std::string& pattern);

}  // namespace gpusweep
