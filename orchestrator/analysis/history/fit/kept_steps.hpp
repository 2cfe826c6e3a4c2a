#pragma once

#include "analysis/history/fit/series_model.hpp"

// Where the cheapest model would lose real steps, these put them back.

namespace gpusweep {

// Evenly spaced steps in one direction are also a cycle and a ramp, and two slowdowns with their
// reverts are nearly a wave. Those cost less, but a slowdown must not be lost to that. So such
// steps stand wherever they fit as well.
series_model with_regular_steps(series_model model, const observed_series& series);

// Bursts of outliers make the noise seem large and correlated, which would hide real steps. So the
// steps are found once more by the noise's robust size, and stand if that leaves no correlation.
series_model with_robust_steps(series_model model, const observed_series& series);

}  // namespace gpusweep
