#pragma once

#include <ostream>
#include <string>

#include "analysis/history/night.hpp"
#include "report/format.hpp"

namespace gpusweep {

// For people, a headline, the troubles, and each run with its changes. For programs, a row for each
// change and each trouble.
void print_night(std::ostream& out, const night& tonight, format style);

// "reading 10.0 us to 12.0 us (+20.0%), between run 11 and run 12"
std::string describe_change(const change_record& change);

}  // namespace gpusweep
