#pragma once

#include "explain/experiment_results.hpp"

namespace gpusweep {

// The best cell for each kernel and size, those tied with it, and the axes that matter. Differences
// within the margins of `settings` count for nothing.
overview overview_of(const experiment_results& cells, const manifest& declared,
                     const measure_settings& settings);

}  // namespace gpusweep
