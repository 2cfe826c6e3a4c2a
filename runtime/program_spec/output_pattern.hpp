#pragma once

#include <array>
#include <bitset>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace gpusweep {
namespace sdk {

// A regular expression in Perl's notation, less back-references and look-around, that finds a
// figure in a line. Groups may be named value, unit and part. Without the name, the first group
// that has none is the value.
//
// It tries all ways of matching in step, so a search takes time in proportion to the line's length.
// No library that every target has promises that: regexec() and std::regex can take exponential
// time, and g++ 4.8 lacks the latter.
class output_pattern {
 public:
  enum group : std::uint8_t { value, unit, part, group_count };

  // Positions in the line. Both are equal for a group that took no part.
  struct span {
    std::size_t start;
    std::size_t end;
    bool empty() const { return end <= start; }
  };

  struct match {
    span whole;
    std::array<span, group_count> groups;
    // Whether the pattern spells out the byte beside the value, as a separator, and doesn't just
    // let it pass.
    bool spells_before;
    bool spells_after;
  };

  // A value that is `widened` may also have a sign, grouped digits, decimals and an exponent that
  // its group doesn't allow for.
  enum class reach : std::uint8_t { as_written, widened };

  // Throws std::invalid_argument with the cause.
  explicit output_pattern(const std::string& text);

  // False if the text lacks something that every match holds. It is much faster than find().
  bool may_match(const char* text, std::size_t size) const;

  // False if no match can run through all of the text, whatever comes before and after it.
  bool may_span(const char* text, std::size_t size) const;

  bool has(group which) const { return has_[which]; }

  // The first match that starts at `from` or later. One thread at a time may call it.
  bool find(const char* line, std::size_t size, std::size_t from, reach how, match& found) const;

  enum class action : std::uint8_t {
    take,         // one byte of `bytes`
    fork,         // to `first`, and failing that to `second`
    jump,         // to `first`
    start_group,  // number `first`
    end_group,
    if_widened,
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
    bool is_separator;  // `bytes` are few, and no digit is among them
  };

 private:
  friend class pattern_parser;

  struct attempt {
    std::size_t next;  // instruction
    match so_far;
    bool took_separator;
  };

  void follow(attempt from, const char* line, std::size_t size, std::size_t at,
              std::vector<attempt>& into) const;

  std::vector<instruction> code_;
  std::string required_;
  std::bitset<group_count> has_;
  mutable reach reach_ = reach::as_written;
  mutable std::vector<attempt> now_;  // the preferred first
  mutable std::vector<attempt> later_;
  mutable std::vector<std::uint64_t> reached_in_;  // the step, for each instruction
  mutable std::uint64_t step_ = 0;
};

}  // namespace sdk
}  // namespace gpusweep
