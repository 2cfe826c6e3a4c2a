#pragma once

#include <vector>

#include "analysis/history/fit/series_model.hpp"

namespace gpusweep {

// Whether a cycle that spans `least` or more may lie among the steps at `edges`. It is much quicker
// than the search.
bool may_have_cycle(const observed_series& series, const std::vector<std::size_t>& edges,
                    double least);

// The cheapest model that is found by changing one thing at a time. `start` needs only its edges.
series_model best_model(const observed_series& series, series_model start);

}  // namespace gpusweep
