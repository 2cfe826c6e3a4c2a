#pragma once

#include <span>
#include <vector>

#include "analysis/history/fit/series_model.hpp"

// The models that differ from one in a single thing.

namespace gpusweep {

// The cheapest with one more cycle or ramp, and the cheapest in which something is removed or
// replaced. Each model that is fitted takes one of the tries. The cost is infinite if none was.
series_model best_addition(const series_model& start, const observed_series& series,
                           int& tries_left);
series_model best_revision(const series_model& start, const observed_series& series,
                           int& tries_left);

// With only the steps that are sudden.
series_model with_sharp_steps(series_model model, const observed_series& series);

// It has yet to be fitted.
series_model with_trend(series_model model, bool may_bend);

// Whether a wave stands out of the noise, and spans about half of `least` or more.
bool has_wave(std::span<const double> noise, const std::vector<std::size_t>& edges, run_slots slots,
              double least);

}  // namespace gpusweep
