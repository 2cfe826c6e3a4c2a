#pragma once

#include <vector>

#include "model/results/run.hpp"

// A round may start a program several times. For any other subject, the round is the one execution.

namespace gpusweep {

// Whether the judge reads a metric's samples, and not only its rounds.
bool is_judged_by_samples(const metric& measured);

// How often the program was executed in each round of a metric. Empty if that isn't known.
std::vector<double> executions_of(const result& measured, const cell_record& cell);

// For each round, the figure of each execution. Empty if the samples don't tell.
std::vector<std::vector<double>> figures_by_execution(const result& measured,
                                                      const cell_record& cell);

}  // namespace gpusweep
