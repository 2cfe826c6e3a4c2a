#pragma once

#include "analysis/judge/diff.hpp"

namespace gpusweep {

// Where a cell got slower or faster, adds to the row's note which of its parts moved the most. The
// rows must have their verdicts, since only a part whose own change is clear is named.
void name_moved_parts(std::vector<diff_row>& rows, std::span<const cell_pair> pairs);

}  // namespace gpusweep
