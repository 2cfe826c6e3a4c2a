#pragma once

#include <string>
#include <string_view>

// A spreadsheet runs text that starts like a formula. In our CSV an apostrophe goes before such
// text, and before text that would otherwise look guarded, so that reading it back is exact.

namespace gpusweep {

inline bool needs_formula_guard(std::string_view text) {
  const auto first = text.find_first_not_of("' ");
  return first != std::string_view::npos &&
         std::string_view("=+-@\t\r").find(text[first]) != std::string_view::npos;
}

inline std::string guard_formula(std::string_view text) {
  return std::string(needs_formula_guard(text) ? "'" : "").append(text);
}

inline std::string unguard_formula(std::string text) {
  if (text.starts_with('\'') && needs_formula_guard(text)) text.erase(0, 1);
  return text;
}

}  // namespace gpusweep
