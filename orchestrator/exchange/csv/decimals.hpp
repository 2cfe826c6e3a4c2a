#pragma once

#include <optional>
#include <string>
#include <string_view>

// Numbers as spreadsheets of any country write them: 1234.5, 1,234.5, 1.234,5, 1 234,5.

#include "base/enum_names.hpp"

namespace gpusweep {

GPUSWEEP_ENUM(decimal_mark, point, comma);

// With a decimal point and no grouping, if the text is a number under that mark.
std::optional<std::string> plain_number(std::string_view text, decimal_mark mark);

// The mark that a number proves, as 1,5 does and 1,234 doesn't.
std::optional<decimal_mark> mark_shown_by(std::string_view text);

// Reads the numbers of a tool that writes them as its user's locale does. Show it all of them
// first. Both methods throw an input_error without a position.
class number_reader {
 public:
  // A mark that is given is never doubted.
  explicit number_reader(std::optional<decimal_mark> given)
      : mark_(given), is_given_(given.has_value()) {}

  // A mark in a number that `is_whole` can only group its digits.
  void see(const std::string& text, bool is_whole);

  // Nothing for "n/a" or a word. Refuses 1.234 unless some other number has told what it means.
  [[nodiscard]] std::optional<double> read(const std::string& text) const;

 private:
  std::optional<decimal_mark> mark_;
  bool is_given_;
};

}  // namespace gpusweep
