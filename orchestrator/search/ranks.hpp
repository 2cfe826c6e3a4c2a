#pragma once

#include <vector>

#include "model/tuning.hpp"

namespace gpusweep::search {

// Replaces merits by their ranks, so that one very slow cell can't bend a model. The best is the
// lowest, equal merits get equal ranks, and they spread by about 1, around 0. The smaller
// `stretch` is, the further apart the best few lie.
std::vector<float> scaled_ranks(const std::vector<merit>& merits, double stretch);

}  // namespace gpusweep::search
