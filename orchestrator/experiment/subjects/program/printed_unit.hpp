#pragma once

#include <optional>
#include <string>

#include "base/enum_names.hpp"
#include "experiment/subjects/program/own_program.hpp"
#include "model/metric.hpp"

namespace gpusweep {

// Whether the pattern named a word as the unit, or else how it followed the number. A word that
// stands apart may be `naming` a row of a table, or the next figure.
GPUSWEEP_ENUM(unit_place, named, attached, apart, naming);

// What a figure that was printed with this word is multiplied by to be in the unit that is stored.
// A word that merely follows a number may be no unit. Throws input_error if it may be one and
// doesn't fit, or contradicts the direction that was assumed, with a text that follows "the pattern
// found".
double printed_factor(const own_program::printed_metric& metric, direction better,
                      const std::string& printed, unit_place place);

// The unit of a figure if it is among the `later_words` instead of the `first` after the number, as
// in "1.9 CPU seconds" or "950 | us". Throws the same if a word there may or may not be it.
std::optional<std::string> later_unit(const own_program::printed_metric& metric,
                                      const std::string& first, const std::string& later_words);

}  // namespace gpusweep
