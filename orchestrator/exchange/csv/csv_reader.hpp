#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/encoding.hpp"

namespace gpusweep {

// Reads the records of RFC 4180 text, with any separator. Fields are trimmed unless quoted.
class csv_reader {
 public:
  static constexpr std::size_t most_record_bytes = std::size_t{4} << 20U;

  // From the start of `bytes`, in any encoding that a text_reader reads. `file` is for errors.
  csv_reader(std::istream& bytes, char separator, const std::string& file)
      : pieces_(std::in_place, bytes, file), separator_(separator), file_(file) {}
  csv_reader(std::string text, char separator, std::string file)
      : buffer_(std::move(text)), rest_(buffer_), separator_(separator), file_(std::move(file)) {}
  csv_reader(const csv_reader&) = delete;
  csv_reader& operator=(const csv_reader&) = delete;

  // Takes one line as it is. False at the end.
  bool next_line(std::string& line);

  void separate_by(char separator) { separator_ = separator; }

  // Skips blank records. False at the end.
  bool next(std::vector<std::string>& fields);

  // Throws an input_error about the record last read.
  [[noreturn]] void fail(std::string_view cause) const;

 private:
  void take_field(std::string& into);
  std::string take_quoted();
  void skip_spaces();
  std::size_t find(char wanted, std::size_t from);

  std::optional<text_reader> pieces_;
  std::string buffer_;
  std::string_view rest_;  // of the buffer
  char separator_;
  std::string file_;
  std::size_t next_line_ = 1;
  std::size_t line_ = 0;
};

// Of one line. None if its quotes don't pair up.
std::vector<std::string> fields_of(const std::string& line, char separator);

}  // namespace gpusweep
