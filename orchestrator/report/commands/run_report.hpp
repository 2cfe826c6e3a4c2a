#pragma once

#include <ostream>
#include <span>

#include "model/results/run.hpp"
#include "report/format.hpp"

namespace gpusweep {

// For people, a table for each experiment with a column for each metric. For programs, a row for
// each cell and metric, and one for each cell without figures.
void print_runs(std::ostream& out, std::span<const run_record> runs, format style);

}  // namespace gpusweep
