#pragma once

#include <string>
#include <vector>

namespace gpusweep {
namespace sdk {

// More are refused, since they may as well be the lines of a log.
const std::size_t most_table_rows = 1000;

// With more, what may be a label is a count or a measurement.
const std::size_t most_doubtful_labels = 32;

// What follows a figure starts with this number, with which its unit is left out.
const char* const figure_stand_in = "0.0";

// The text around a printed figure, less its unit.
struct printed_row {
  std::string before;
  std::string after;
};

// Tells a table from repetitions, by the text alone, so that a slower program has the same rows.
// Gives each row the words and sizes in which it differs from the others. Counters, clocks and
// other measurements name no row, so repetitions all get an empty name.
std::vector<std::string> name_rows(const std::vector<printed_row>& rows);

// Takes the `longer` names if they tell more rows apart. Throws std::invalid_argument if that makes
// too many.
void take_if_finer(std::vector<std::string>& names, std::vector<std::string> longer);

// Adds likewise to the names of rows that would be pooled, wherever name_rows() tells those apart.
void tell_rows_apart(const std::vector<printed_row>& rows, std::vector<std::string>& names);

// Throws std::invalid_argument if two of the `checked` rows have one name, and differ in what may
// as well be a label as a measurement. The text follows "the pattern found".
void refuse_doubtful_rows(const std::vector<printed_row>& rows,
                          const std::vector<std::string>& names,
                          const std::vector<std::size_t>& checked);

// Throws the same for figures that have these texts before or above them.
[[noreturn]] void refuse_as_doubtful(const std::string& one, const std::string& other);

// Throws the same for more than most_table_rows.
[[noreturn]] void refuse_as_too_many();

// As name_rows(), for whole lines, of which some or all may get the same name.
std::vector<std::string> name_lines(const std::vector<std::string>& lines);

}  // namespace sdk
}  // namespace gpusweep
