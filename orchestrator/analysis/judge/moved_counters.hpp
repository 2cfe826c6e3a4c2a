#pragma once

#include "analysis/judge/diff.hpp"

namespace gpusweep {

// A counter is read once in a run, so no test can judge it. It has `changed` if it moved by a
// tenth, and by more than is noise for that counter.
void judge_counters(std::vector<diff_row>& rows);

// Adds to the note of each regression which of its cell's counters and compiled sizes have changed.
void name_moved_counters(std::vector<diff_row>& rows);

}  // namespace gpusweep
