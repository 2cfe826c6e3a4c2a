#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace gpusweep {

// Reads the records of RFC 4180 text, with any separator. Fields are trimmed unless quoted.
class csv_reader {
 public:
  // `file` and `first_line` are for errors.
  csv_reader(std::string_view text, char separator, std::string file, std::size_t first_line = 1)
      : rest_(text), separator_(separator), file_(std::move(file)), next_line_(first_line) {}

  // Skips blank records. False at the end.
  bool next(std::vector<std::string>& fields);

  // Throws an input_error about the record last read.
  [[noreturn]] void fail(std::string_view cause) const;

 private:
  std::string take_field();
  std::string take_quoted();
  void skip_spaces();

  std::string_view rest_;
  char separator_;
  std::string file_;
  std::size_t next_line_;
  std::size_t line_ = 0;
};

}  // namespace gpusweep
