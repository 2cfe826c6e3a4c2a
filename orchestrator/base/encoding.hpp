#pragma once

#include <istream>
#include <string>
#include <string_view>

namespace gpusweep {

// Turns a text file as editors and spreadsheets save it (UTF-8 or UTF-16, with or without a byte
// order mark, any line ending) into UTF-8 with "\n", a piece at a time. Other encodings can't be
// told apart, so they are an input_error that names `file` and the line.
class text_reader {
 public:
  static constexpr std::size_t piece_bytes = std::size_t{1} << 16U;

  text_reader(std::istream& bytes, std::string file) : bytes_(&bytes), file_(std::move(file)) {}

  // Empty at the end. A piece ends between two characters.
  std::string next();

 private:
  std::string read_piece();
  std::string from_utf16(std::string bytes);
  void require_utf8(const std::string& text);

  std::istream* bytes_;
  std::string file_;
  bool is_first_ = true;
  bool is_utf16_ = false;
  bool is_big_endian_ = false;
  bool after_return_ = false;
  std::size_t line_ = 1;
  std::size_t column_ = 1;
};

// All of it at once.
std::string decode_text(const std::string& bytes, std::string_view file);

}  // namespace gpusweep
