#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace gpusweep {
namespace sdk {

enum class arithmetic : std::uint8_t {
  whole,  // one whole number divided by another is rounded toward zero, as in C, except in ceil()
  real
};

using variable_reader = std::function<double(const std::string& name)>;

// Numbers as experiment files spell them, variables such as `threads.x`, + - * / % ^, parentheses,
// and min, max, ceil, floor, sqrt and log2. Both throw std::invalid_argument with the cause.
double evaluate(const std::string& expression, const variable_reader& read, arithmetic mode);
std::vector<std::string> variables_in(const std::string& expression);

}  // namespace sdk
}  // namespace gpusweep
