#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace gpusweep {
namespace sdk {

struct row_word {
  // A real, such as 4096.0, 1e3 or 1/4, and a share, such as 50%, are more often measurements.
  enum class kind : std::uint8_t { name, number, real, share };

  kind what;
  std::string text;
  double value;
  bool is_called_size;  // by the word before it
  bool is_set_off;      // as an item's number is, in "3:" or "[3]"
  bool looks_chosen;    // as 4096.0, 0.25 and 99.9% do, and 9.6, 2/4 and 43% don't
  bool is_dimension;    // of a shape, as in "M=128 N=64"
  double step;          // the 3 of its row's "step 3" or "epoch 3", or -1
};

// The words of a row that may be the same whenever the program runs. That leaves out counters,
// clocks, addresses, and measurements with their units.
std::vector<row_word> words_of_row(const std::string& text);

// The numbers by which a line says that the same work is done again, as in "iteration 3" or
// "run 2". Those of "request 3" and "[3/10]" are none, since they may number different work.
std::string repetition_of(const std::string& text);

// What words_of_row() leaves out or may not use, but which could still name a row.
struct row_marks {
  std::string counters;  // such as the 3 of "iteration 3" or of "[3/10]"
  std::string doubtful;  // operators, and small whole numbers that no word explains
};

row_marks marks_of_row(const std::string& text);

}  // namespace sdk
}  // namespace gpusweep
