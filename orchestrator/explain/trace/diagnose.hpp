#pragma once

#include "analysis/trace/frames.hpp"
#include "model/diagnosis.hpp"

namespace gpusweep {

struct diagnosed_trace {
  diagnosis found;
  repeating_part main_part;
};

// The recording ran from 0 to `end_ns`. Of the facts, it reads the device's size.
diagnosed_trace diagnose(const trace& recorded, std::int64_t end_ns, const fact_map& facts);

// What ranks it: the most that it could win, or else what it was measured to.
double most_to_win_us(const program_finding& found);
void rank(std::vector<program_finding>& findings);

// "at most 150 ms to win, at app.cu:31"
std::string headline_of(const program_finding& found);

// With the shipped study that measures the cause by itself, if one does.
std::string fix_and_study(const program_finding& found);

}  // namespace gpusweep
