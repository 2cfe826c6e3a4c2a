#pragma once

#include <ostream>
#include <string>
#include <vector>

#include "explain/finding.hpp"
#include "model/results/run.hpp"
#include "report/format.hpp"

namespace gpusweep {

// For programs, a row for each finding, each best cell and each axis that matters.
void print_explanation(std::ostream& out, const run_record& run, const explanation& found,
                       format style);

// The first few, briefly. Nothing for programs.
void print_top_findings(std::ostream& out, const run_info& run, const explanation& found,
                        format style);

// "round_trip 689 us in poll=every_thread, over 3.07 us with the default poll: 224x (205x to 240x)"
std::string describe(const evidence& proof);

// Sentences on which axes matter, and on too few rounds.
std::vector<std::string> describe_axes(const overview& seen);

}  // namespace gpusweep
