#pragma once

#include <functional>
#include <ostream>
#include <span>

#include "model/results/run.hpp"
#include "report/format.hpp"

namespace gpusweep {

// Empty if there is no figure to show.
using figure_text = std::function<std::string(const cell_record&, const result&)>;

// For people: a row for each part of each cell, and a column for each of their metrics. `left` has
// a row for each cell, with the columns that tell them apart. Prints nothing if there are no parts.
void print_parts(std::ostream& out, std::span<const cell_record* const> cells, const table& left,
                 const figure_text& text_of, format style);

}  // namespace gpusweep
