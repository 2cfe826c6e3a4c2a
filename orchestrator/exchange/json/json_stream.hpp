#pragma once

// RapidJSON 1.1 learns that its stack is too small by adding to a pointer that starts as null.
#ifdef __clang__
#pragma clang attribute push(__attribute__((no_sanitize("pointer-overflow"))), apply_to = function)
#include <rapidjson/internal/stack.h>
#pragma clang attribute pop
#endif

#include <rapidjson/reader.h>
#include <algorithm>

#include "base/encoding.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

namespace gpusweep {

// Benchmarks write NaN, which nlohmann's own parser refuses. Some write a document on each line.
inline constexpr unsigned json_parse_flags = unsigned{rapidjson::kParseNanAndInfFlag} |
                                             unsigned{rapidjson::kParseNumbersAsStringsFlag} |
                                             unsigned{rapidjson::kParseStopWhenDoneFlag};

// Text as RapidJSON's parser wants it.
// NOLINTBEGIN(readability-identifier-naming,readability-convert-member-functions-to-static)
class json_stream {
 public:
  using Ch = char;

  explicit json_stream(text_reader text) : text_(std::move(text)) { refill(); }

  [[nodiscard]] char Peek() const { return piece_[next_]; }
  char Take() {
    const char taken = Peek();
    if (!has_ended() && ++next_ == piece_.size()) refill();
    return taken;
  }
  [[nodiscard]] std::size_t Tell() const { return before_ + next_; }
  // Only for parsing in place.
  char* PutBegin() { return nullptr; }
  void Put(char /*unused*/) {}
  std::size_t PutEnd(char* /*unused*/) { return 0; }

  [[nodiscard]] bool has_ended() const { return piece_.empty(); }

  void skip_any_of(std::string_view characters) {
    while (!has_ended() && characters.find(Peek()) != std::string_view::npos) Take();
  }

  // From here on, reading more than `bytes` is an input_error with this message.
  void allow(std::size_t bytes, const char* message) {
    limit_ = Tell() + bytes;
    over_limit_ = message;
  }

  // "line 3, column 18", of the next character.
  [[nodiscard]] std::string place() const {
    const auto [line, column] = position();
    return "line " + std::to_string(line) + ", column " + std::to_string(column);
  }

 private:
  [[nodiscard]] std::pair<std::size_t, std::size_t> position() const {
    const std::string_view read(piece_.data(), next_);
    const auto breaks = static_cast<std::size_t>(std::ranges::count(read, '\n'));
    return {start_.first + breaks,
            (breaks > 0 ? 1 : start_.second) + text_width(read.substr(read.rfind('\n') + 1))};
  }

  void refill() {
    start_ = position();
    before_ = Tell();
    next_ = 0;
    piece_ = text_.next();
    if (before_ > limit_) throw input_error(over_limit_);
  }

  text_reader text_;
  std::string piece_;
  std::size_t next_ = 0;
  std::size_t before_ = 0;                           // the bytes of earlier pieces
  std::pair<std::size_t, std::size_t> start_{1, 1};  // this piece's line and column
  std::size_t limit_ = std::string::npos;
  const char* over_limit_ = "";
};
// NOLINTEND(readability-identifier-naming,readability-convert-member-functions-to-static)

}  // namespace gpusweep
