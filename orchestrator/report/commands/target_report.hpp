#pragma once

#include <ostream>
#include <span>

#include "model/results/probe_result.hpp"
#include "report/format.hpp"

namespace gpusweep {

// A row for each target. People also get each one's limits and problems in words.
void print_targets(std::ostream& out, std::span<const probe_result> targets, format style);

}  // namespace gpusweep
