#pragma once

#include <istream>
#include <memory>
#include <string>
#include <string_view>

namespace gpusweep {

// Turns a text file as editors and spreadsheets save it (any Unicode encoding, with or without a
// byte order mark, any line ending) into UTF-8 with "\n", a piece at a time. Other encodings can't
// be told apart, so they are an input_error that names `file` and the place.
class text_reader {
 public:
  static constexpr std::size_t piece_bytes = std::size_t{1} << 16U;

  // The stream must be able to seek. It is read from its start, and others may read it meanwhile.
  text_reader(std::istream& bytes, std::string file);

  // Empty at the end. A piece ends between two characters.
  std::string next();

 private:
  struct state;  // keeps RapidJSON out of this header
  std::shared_ptr<state> state_;
  std::string file_;
  std::size_t line_ = 1;
  std::size_t column_ = 1;
};

// All of it at once.
std::string decode_text(const std::string& bytes, std::string_view file);

}  // namespace gpusweep
