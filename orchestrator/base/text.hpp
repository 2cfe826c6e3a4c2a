#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "base/transformed.hpp"

namespace gpusweep {

std::string_view trim(std::string_view text);
std::string lower(std::string_view text);
std::string replace_all(std::string text, std::string_view from, std::string_view to);
std::vector<std::string> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& parts, std::string_view separator);
bool is_digits(std::string_view text);

// Whether it is not empty, and holds only ASCII letters, digits and `punctuation`.
bool is_plain(std::string_view text, std::string_view punctuation);

// The form in which names are compared: "Zero-Copy" and "zero copy" both fold to "zero_copy".
std::string fold(std::string_view name);

// The number of UTF-8 code points, which is how columns are counted.
std::size_t text_width(std::string_view text);

// A JSON string literal. Invalid UTF-8 is replaced.
std::string json_quote(std::string_view text);
void append_json_string(std::string& to, std::string_view text);

// "1 cell", "2 cells".
std::string counted(std::size_t count, std::string_view noun);

// Whether `typed` is `name` but for a slip or two.
bool is_near_miss(std::string_view typed, std::string_view name);

// The tail of an error about an unknown name: the nearest valid name, and the others when it is
// no near miss.
std::string suggest(std::string_view unknown, const std::vector<std::string>& valid);

}  // namespace gpusweep
