#pragma once

#include <ostream>

#include "analysis/judge/bisection.hpp"
#include "report/format.hpp"

namespace gpusweep {

// A row for each commit that was tried. People also get each slowdown in words.
void print_bisection(std::ostream& out, const bisection& found, format style);

// `first bad is 1a2b3c4 "Unroll it"`, or the commits that it is among.
std::string describe_commits(const culprit& found);

}  // namespace gpusweep
