#pragma once

#include <vector>

#include "experiment/experiment_file.hpp"

namespace gpusweep {

// Shares whole experiments among at most `jobs` runs, evenly by their rounds of cells. The same
// experiments always give the same shares, each in their given order.
std::vector<std::vector<experiment>> share_out(const std::vector<experiment>& experiments,
                                               int jobs);

}  // namespace gpusweep
