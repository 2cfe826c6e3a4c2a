#pragma once

#include <functional>
#include <vector>

#include "analysis/findings/figure_moves.hpp"
#include "model/results/finding_record.hpp"

namespace gpusweep {

// The mean of all the series' samples in a run. It shows what a median hides.
using mean_source = std::function<std::optional<double>(const run_info&)>;

// Each time that the figure got worse, with the run in which it was back, if it has been.
std::vector<symptom> slowdowns_in(const figure_past& past, const mean_source& mean_in);

}  // namespace gpusweep
