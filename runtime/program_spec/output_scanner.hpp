#pragma once

#include <functional>
#include <string>
#include <vector>

#include "program_spec/output_pattern.hpp"

namespace gpusweep {
namespace sdk {

// Finds a pattern's matches in one stream as it arrives, in bounded memory. A line ends at a
// newline or a carriage return. One that doesn't match as the pattern is written is searched again,
// widened.
class output_scanner {
 public:
  // A line that is longer than the first is searched in pieces, which overlap by the second.
  static const std::size_t most_line_bytes = 1048576;
  static const std::size_t most_match_bytes = 4096;

  // So much of a line stays before the rest of it, for reading a match in its context.
  static const std::size_t context_bytes = 256;

  static const std::size_t most_kept_lines = 16;

  // Gets each match with its line.
  using match_taker = std::function<void(const std::string& line, bool is_first_in_line,
                                         const output_pattern::match& found)>;

  // The pattern must outlive this.
  output_scanner(const output_pattern& pattern, match_taker take)
      : pattern_(&pattern), take_(std::move(take)) {}

  void add(const char* bytes, std::size_t size);

  // For a last line without an end.
  void finish() { add("\n", 1); }

  // Whether a match may have run from one piece of a line into the next, and so been misread.
  bool may_have_cut_match() const { return may_have_cut_match_; }

  // The last lines with words or a symbol that didn't match, since this was last called.
  std::vector<std::string> take_lines_between();

 private:
  void keep_line(const char* line, std::size_t size);
  void note_piece(const char* piece, std::size_t size);
  std::string& next_kept_line();
  std::size_t search(const char* line, std::size_t size, std::size_t last_start);

  const output_pattern* pattern_;
  match_taker take_;
  std::string pending_;
  std::vector<std::string> between_;  // a ring, once it is full
  std::size_t kept_ = 0;              // lines, since they were last taken
  std::string unended_symbol_;        // a line that a carriage return has ended
  bool has_matched_ = false;          // in the current line
  std::size_t searched_ = 0;          // of the first line in pending_

  // Of the current line, once it has been cut.
  bool may_span_cut_ = false;
  bool may_match_ = false;

  bool may_have_cut_match_ = false;
};

}  // namespace sdk
}  // namespace gpusweep
