#pragma once

#include <cmath>
#include <string>
#include <vector>

#include "support/system.hpp"

namespace gpusweep {
namespace sdk {

// Without the white space and NULs at its end. Empty if it can't be read.
std::string read_text(const std::string& path);

// NaN if it can't be read.
double read_number(const std::string& path);

// The number in the first of these files that has one, or NaN.
double first_number(const std::string& directory, const std::vector<std::string>& patterns);

// With up to six significant digits.
std::string number_text(double number);

}  // namespace sdk
}  // namespace gpusweep
