#pragma once

#include <ostream>
#include <string>
#include <vector>

#include "report/format.hpp"

namespace gpusweep {

// Writes CSV or JSON a row at a time, so that a long listing needn't be held in memory.
class row_stream {
 public:
  row_stream(std::ostream& out, const std::vector<std::string>& columns, format style);

  void write(const std::vector<field>& row);
  void finish();

 private:
  std::ostream* out_;
  format style_;
  std::vector<std::string> keys_;
  std::string line_;
  bool is_first_ = true;
};

// With every digit.
std::string exact_text(const field& value);

}  // namespace gpusweep
