#pragma once

#include <string>
#include <string_view>

#include "exchange/unzipped_file.hpp"

namespace gpusweep::traces {

// Walks JSON of any size, and decodes only what it is asked for. Most of a trace's bytes are of no
// use to us, and some releases of PyTorch write what strict parsers refuse: a bare `inf` or `N/A`,
// a comma before a closing bracket, and bytes that aren't UTF-8.
//
// A text that it gives is valid until the next call. It throws an input_error with the place.
class json_scanner {
 public:
  explicit json_scanner(unzipped_file& file);

  // The first character of what comes next, or 0 at the end.
  char peek() {
    while (static_cast<unsigned char>(held_[next_]) <= ' ') {
      if (held_[next_] == ' ') {
        ++next_;
      } else if (!pass_other_space()) {
        return '\0';
      }
    }
    return held_[next_];
  }

  // `read` gets each key, and must read or skip its value.
  template <class Read>
  void each_member(const Read& read) {
    take('{');
    for (; peek() != '}'; take_comma_before('}')) read(key());
    ++next_;
  }

  template <class Read>
  void each_element(const Read& read) {
    take('[');
    for (; peek() != ']'; take_comma_before(']')) read();
    ++next_;
  }

  // What a string holds, or a number as it is written. It is empty for a list or an object.
  std::string_view text();
  void skip(int depth = 0);

  [[noreturn]] void fail(std::string_view cause) const;

 private:
  void take(char wanted) {
    if (peek() != wanted) fail_to_find(std::string_view(&wanted, 1));
    ++next_;
  }
  void take_comma_before(char closing) {
    if (peek() != closing) take(',');
  }
  bool pass_other_space();
  std::string_view key();
  std::string_view quoted();
  std::string_view bare_word();
  bool read_more(std::size_t& keep_from);
  [[noreturn]] void fail_to_find(std::string_view wanted) const;

  unzipped_file* file_;
  std::string held_;  // a NUL follows its first `size_` bytes
  std::size_t size_ = 0;
  std::size_t next_ = 0;
  std::string spare_;             // a text that isn't in held_ as it is
  std::uint64_t passed_ = 0;      // the bytes before held_
  std::uint64_t line_start_ = 0;  // in the file
  std::uint64_t line_ = 1;
};

}  // namespace gpusweep::traces
