#pragma once

#include "analysis/trace/frames.hpp"

namespace gpusweep {

// What is kept for a timeline. Its first phase is a typical frame, or all the work of a program
// that has no frames. A trace of more than `most_events` keeps only that many, which are all that
// goes on from that phase's start.
trace excerpt_of(const trace& recorded, const repeating_part& main_part, std::size_t most_events);

}  // namespace gpusweep
