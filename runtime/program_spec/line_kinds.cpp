#include "program_spec/line_kinds.hpp"

#include <algorithm>
#include <cctype>
#include <cstring>

#include "support/strings.hpp"

namespace gpusweep {
namespace sdk {
namespace {

// None is likely to name a variant, as "cached", "pinned" and "warm" do. "running" is left out
// since it often starts a heading.
const char* const progress_words =
    " again checkpoint checkpointing cleaning complete completed connected connecting continuing "
    "cooling debug done downloading eta evaluating finished finishing flushed flushing heartbeat "
    "info initialised initialising initialized initializing loaded loading logging ok passed "
    "preparing processed processing progress ready remaining resuming retry retrying saved saving "
    "skipped skipping sleeping started starting still success succeeded using validating verified "
    "verifying waiting working wrote ";

char lower_case_of(char c) {
  return static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
}

// Without the runs of one character at its ends, unless they are all of it.
std::string unframed(const std::string& text) {
  const std::size_t start = text.find_first_not_of(text.front());
  if (start == std::string::npos) return text;
  const std::size_t end = text.find_last_not_of(text.back()) + 1;
  const std::size_t from = start > 1 ? start : 0;
  const std::size_t to = text.size() - end > 1 ? end : text.size();
  return from < to ? text.substr(from, to - from) : text;
}

}  // namespace

// The box characters and braille start with the byte 0xE2.
bool is_letter_or_digit(char byte) {
  const auto c = static_cast<unsigned char>(byte);
  return std::isalnum(c) != 0 || (c >= 0xC3 && c != 0xE2);
}

bool has_letter_or_digit(const std::string& text) {
  return std::any_of(text.begin(), text.end(), is_letter_or_digit);
}

std::string symbol_of(const std::string& line) {
  const std::string text = trimmed(line);
  if (text.empty() || has_letter_or_digit(text)) return "";
  std::string symbol = replaced(unframed(text), " ", "");
  if (symbol.empty() || symbol.size() > 3 ||
      symbol.find_first_not_of(".,{}[]") == std::string::npos)
    return "";
  if (symbol.size() < 3) return symbol;
  const auto second = static_cast<unsigned char>(symbol[1]);
  const bool is_drawn = symbol[0] == '\xE2' && second >= 0x94;
  const bool is_rule = symbol.find_first_not_of(symbol[0]) == std::string::npos &&
                       symbol.find_first_of("<>") == std::string::npos;
  return is_drawn || is_rule ? "" : symbol;
}

bool is_complaint(std::string line) {
  std::transform(line.begin(), line.end(), line.begin(), lower_case_of);
  return contains(line, "warning:") || contains(line, "[warn") || starts_with(line, "warn ") ||
         starts_with(line, "warning ") || starts_with(line, "note:");
}

std::string progress_words_of(const std::string& line) {
  std::string found;
  std::string word = " ";
  for (const char c : line + ' ') {
    if (is_name_character(c)) {
      word += lower_case_of(c);
      continue;
    }
    if (word.size() > 1 && std::strstr(progress_words, (word + ' ').c_str()) != nullptr)
      found += word;
    word = " ";
  }
  return found;
}

}  // namespace sdk
}  // namespace gpusweep
