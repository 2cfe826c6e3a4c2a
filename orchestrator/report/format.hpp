#pragma once

#include <ostream>
#include <string_view>

#include "base/enum_names.hpp"
#include "model/table.hpp"

namespace gpusweep {

GPUSWEEP_ENUM(format, table, markdown, csv, json);

// People get headings, readable units and only the columns that vary. Programs get one table with
// fixed columns and exact numbers.
constexpr bool is_for_people(format style) {
  return style == format::table || style == format::markdown;
}

void print_table(std::ostream& out, const table& rows, format style);

// Removes the columns that are null in every row, if there is a row.
void drop_empty_columns(table& rows);

// These two print nothing for programs.
void print_heading(std::ostream& out, std::string_view text, format style);
void print_note(std::ostream& out, std::string_view text, format style);

// A field as people read it, with six significant digits.
std::string display_text(const field& value);

}  // namespace gpusweep
