#include "support/system_files.hpp"

#include <fstream>
#include <sstream>

namespace gpusweep {
namespace sdk {

std::string read_text(const std::string& path) {
  std::ostringstream whole;
  const std::ifstream file(path);
  whole << file.rdbuf();
  std::string text = whole.str();
  return text.erase(text.find_last_not_of(std::string(" \n\0", 3)) + 1);
}

double read_number(const std::string& path) {
  std::istringstream text(read_text(path));
  double number = 0;
  return text >> number ? number : std::nan("");
}

double first_number(const std::string& directory, const std::vector<std::string>& patterns) {
  for (const std::string& pattern : patterns) {
    for (const std::string& path : matching(directory, pattern)) {
      const double number = read_number(path);
      if (!std::isnan(number)) return number;
    }
  }
  return std::nan("");
}

std::string number_text(double number) {
  std::ostringstream text;
  text << number;
  return text.str();
}

}  // namespace sdk
}  // namespace gpusweep
