#pragma once

#include <cmath>
#include <vector>

#include "model/tuning.hpp"

namespace gpusweep::search {

// Worse than that of any cell with a figure.
inline constexpr merit of_failure{HUGE_VAL, HUGE_VAL};

// Values as a model wants them: they spread by 1, around 0.
struct standardised {
  explicit standardised(const std::vector<double>& raw);

  double spread;  // by which they were divided
  std::vector<float> values;
};

// Replaces merits by their ranks, so that one very slow cell can't bend a model. The best is the
// lowest, equal merits get equal ranks, and they spread by about 1, around 0. The smaller
// `stretch` is, the further apart the best few lie.
std::vector<float> scaled_ranks(const std::vector<merit>& merits, double stretch);

}  // namespace gpusweep::search
