#pragma once

#include <functional>
#include <map>
#include <string>

#include "exchange/formats.hpp"

// The tables that a tool prints among its other output: with commas, semicolons, tabs or bars, or
// in columns under a rule of dashes. A tool may also write the same rows as objects in JSON.

namespace gpusweep {

// Its fields, by their columns' names in lower case.
using table_row = std::map<std::string, std::string>;

// Whether a table with these columns is one of the tool's. The fields are empty.
using header_test = bool (*)(const table_row&);

bool has_tool_table(const import_input& input, header_test is_header);

// Passes over other tables. An input_error from `visit` gets the row's place. In JSON, a list is
// given as its text.
void for_each_tool_row(const import_input& input, header_test is_header,
                       const std::function<void(table_row&)>& visit);

}  // namespace gpusweep
