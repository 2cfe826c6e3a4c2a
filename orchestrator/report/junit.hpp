#pragma once

#include <string>

#include "analysis/night.hpp"

namespace gpusweep {

// A night as JUnit XML: a suite for each run, with a test for each cell and each claim. A trouble
// is a test with an error.
std::string junit_xml(const night& tonight);

}  // namespace gpusweep
