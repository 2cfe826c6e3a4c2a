#pragma once

#include <map>
#include <string>
#include <vector>

namespace gpusweep {
namespace sdk {

// A C++ file without its comments, and with every branch of each #if.
struct source_tokens {
  explicit source_tokens(const std::string& text);

  // Names, numbers, `::` and single characters. A literal is only its opening quote.
  std::vector<std::string> code;
  std::vector<std::string> directives;        // those of the preprocessor's lines
  std::map<std::string, std::string> macros;  // the first text of each that has no parameters
};

}  // namespace sdk
}  // namespace gpusweep
