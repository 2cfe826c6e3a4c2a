#include "sdk/program/inside/printed_results.hpp"

#include <algorithm>
#include <cctype>
#include <cstring>

#include "support/strings.hpp"

namespace gpusweep {
namespace sdk {
namespace {

const std::size_t most_line_bytes_compared = 1000;

bool is_decimal_digit(char c) {
  return c >= '0' && c <= '9';
}

bool is_in_word(char c) {
  return std::isalpha(static_cast<unsigned char>(c)) != 0 || static_cast<unsigned char>(c) >= 0x80;
}

bool is_timing_unit(const std::string& word) {
  return contains(
      " ns us \xC2\xB5s \xCE\xBCs ms s sec secs msec usec seconds milliseconds microseconds min "
      "fps "
      "hz khz x ",
      ' ' + word + ' ');
}

bool names_timing(const std::string& word) {
  for (const char* part : {"time", "elapsed", "took", "duration", "latenc", "throughput", "speed",
                           "bandwidth", "flop", "cycles", "perf", "free"}) {
    if (contains(word, part)) return true;
  }
  return word == "rate" || (word.size() > 1 && is_timing_unit(word));
}

// Such as 1,234.5, 3e-2 or 12:30:05.
std::size_t end_of_figure(const std::string& line, std::size_t at) {
  for (; at < line.size(); ++at) {
    const bool has_sign = at + 1 < line.size() && (line[at + 1] == '-' || line[at + 1] == '+');
    const bool is_exponent = line[at] == 'e' || line[at] == 'E';
    const std::size_t next = at + (is_exponent && has_sign ? 2 : 1);
    if (is_decimal_digit(line[at])) continue;
    if ((!is_exponent && std::strchr(".,:", line[at]) == nullptr) || next >= line.size() ||
        !is_decimal_digit(line[next]))
      break;
    at = next;
  }
  return at;
}

// In lower case. `at` moves past it.
std::string take_word(const std::string& line, std::size_t& at) {
  std::string word;
  for (; at < line.size() && is_in_word(line[at]); ++at)
    word += static_cast<char>(std::tolower(static_cast<unsigned char>(line[at])));
  return word;
}

}  // namespace

std::string without_timings(const std::string& line) {
  std::string made;
  bool is_announced = false;  // as after "time:"
  for (std::size_t at = 0; at < line.size();) {
    const std::size_t start = at;
    if (is_in_word(line[at])) {
      const std::string word = take_word(line, at);
      is_announced = is_announced || names_timing(word) || line.compare(at, 2, "/s") == 0;
    } else if (is_decimal_digit(line[at])) {
      const std::size_t end = end_of_figure(line, at);
      std::size_t after_unit = std::min(line.find_first_not_of(' ', end), line.size());
      const std::string unit = take_word(line, after_unit);
      const bool has_unit =
          is_timing_unit(unit) || contains(unit, "flop") || line.compare(after_unit, 2, "/s") == 0;
      const bool is_timing = is_announced || has_unit || line.find(':', at) < end;
      is_announced = false;
      at = is_timing && has_unit ? after_unit : end;
      if (is_timing) {
        // It may have been padded to a width.
        made.erase(made.find_last_not_of(' ') + 1);
        made += " #";
        continue;
      }
    } else {
      ++at;
    }
    made.append(line, start, at - start);
  }
  return made;
}

void printed_results::end_line() {
  if (!line_.empty() && lines_.size() < most_lines_) lines_.push_back(without_timings(line_));
  line_.clear();
}

void printed_results::add(const char* bytes, std::size_t size) {
  for (std::size_t i = 0; i < size && lines_.size() < most_lines_; ++i) {
    if (bytes[i] == '\n') {
      end_line();
    } else if (bytes[i] != '\r') {
      if (has_returned_) line_.clear();
      if (line_.size() < most_line_bytes_compared) line_ += bytes[i];
    }
    has_returned_ = bytes[i] == '\r';
  }
}

std::vector<std::string> printed_results::finish() {
  end_line();
  std::sort(lines_.begin(), lines_.end());
  return std::move(lines_);
}

}  // namespace sdk
}  // namespace gpusweep
