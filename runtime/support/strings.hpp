#pragma once

#include <string>
#include <vector>

namespace gpusweep {
namespace sdk {

bool starts_with(const std::string& text, const std::string& start);
bool contains(const std::string& text, const std::string& part);
std::string trimmed(const std::string& text);
std::string replaced(std::string text, const std::string& from, const std::string& to);
std::string joined(const std::vector<std::string>& parts, const std::string& separator);

// A letter, a digit or an underscore.
bool is_name_character(char c);

}  // namespace sdk
}  // namespace gpusweep
