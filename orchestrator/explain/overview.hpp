#pragma once

#include "explain/study.hpp"

namespace gpusweep {

// The best cell for each kernel and size, those tied with it, and the axes that matter. Differences
// within the margins of `settings` count for nothing.
overview overview_of(const study& cells, const measure_settings& settings);

}  // namespace gpusweep
