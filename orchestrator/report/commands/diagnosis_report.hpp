#pragma once

#include "model/diagnosis.hpp"
#include "report/format.hpp"

namespace gpusweep {

// Programs get one table, without the notes.
void print_diagnosis(std::ostream& out, const diagnosis& found, format style);

}  // namespace gpusweep
