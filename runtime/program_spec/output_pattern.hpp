#pragma once

#include <bitset>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace gpusweep {
namespace sdk {

// A regular expression in Perl's notation, less back-references and look-around, whose first group
// finds a value in a line.
//
// It tries all ways of matching in step, so a search takes time in proportion to the line's length.
// No library that every target has promises that: regexec() and std::regex can take exponential
// time, and g++ 4.8 lacks the latter.
class output_pattern {
 public:
  // Positions in the line.
  struct match {
    std::size_t start;
    std::size_t end;
    std::size_t value_start;  // equal to value_end if the group took no part
    std::size_t value_end;
  };

  // Throws std::invalid_argument with the cause.
  explicit output_pattern(const std::string& text);

  // False if the text lacks something that every match holds. It is much faster than find().
  bool may_match(const char* text, std::size_t size) const;

  // The first match that starts at `from` or later. One thread at a time may call it.
  bool find(const char* line, std::size_t size, std::size_t from, match& found) const;

  enum class action : std::uint8_t {
    take,  // one byte of `bytes`
    fork,  // to `first`, and failing that to `second`
    jump,  // to `first`
    start_value,
    end_value,
    at_start,
    at_end,
    at_word_edge,
    off_word_edge,
    accept
  };

  // Jumps are relative, so that a piece of a pattern can be copied.
  struct instruction {
    action what;
    std::ptrdiff_t first;
    std::ptrdiff_t second;
    std::bitset<256> bytes;
  };

 private:
  friend class pattern_parser;

  struct attempt {
    std::size_t next;  // instruction
    match so_far;
  };

  void follow(attempt from, const char* line, std::size_t size, std::size_t at,
              std::vector<attempt>& into) const;

  std::vector<instruction> code_;
  std::string required_;
  mutable std::vector<attempt> now_;  // the preferred first
  mutable std::vector<attempt> later_;
  mutable std::vector<std::uint64_t> reached_in_;  // the step, for each instruction
  mutable std::uint64_t step_ = 0;
};

}  // namespace sdk
}  // namespace gpusweep
