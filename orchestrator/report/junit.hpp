#pragma once

#include <string>

#include "analysis/history/night.hpp"
#include "report/commands/diff_report.hpp"

namespace gpusweep {

// A night as JUnit XML: a suite for each run, with a test for each cell and each claim. A trouble
// is a test with an error.
std::string junit_xml(const night& tonight);

// Likewise a comparison: a suite for each target, with a test for each cell.
std::string junit_xml(const std::vector<diff_section>& sections,
                      const std::vector<trouble>& troubles, const std::string& started_at);

}  // namespace gpusweep
