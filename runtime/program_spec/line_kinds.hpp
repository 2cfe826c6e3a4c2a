#pragma once

#include <string>

// What one line without a figure may be, by its own text.

namespace gpusweep {
namespace sdk {

// Also the first byte of a letter beyond ASCII.
bool is_letter_or_digit(char byte);

// A bar of blocks, a rule and a spinner hold none.
bool has_letter_or_digit(const std::string& text);

// The + of "+" or of "== + ==". A line with words, a rule, a bracket or a row of dots has none.
std::string symbol_of(const std::string& line);

// A warning or a note.
bool is_complaint(std::string line);

// Those of its words with which a program tells how it is getting on, such as "saving" or "done".
std::string progress_words_of(const std::string& line);

}  // namespace sdk
}  // namespace gpusweep
