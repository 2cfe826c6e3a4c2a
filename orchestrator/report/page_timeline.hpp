#pragma once

#include "report/page_types.hpp"

// As much of a cell's trace as the page has room for. `spans_shown` counts those of the whole page.
namespace gpusweep {

// Every phase, with the first spans of each row.
std::optional<page_timeline> timeline_of(const cell_record& cell, std::size_t& spans_shown);

// Only the first phase, which of a diagnosed program is a typical frame.
std::optional<page_timeline> frame_of(const cell_record& cell, std::size_t& spans_shown);

}  // namespace gpusweep
