#pragma once

#include "experiment/experiment_file.hpp"
#include "store/reading/past_reader.hpp"

namespace gpusweep {

// A `removed` for each cell that the last night measured on the target, and that has since been
// dropped from its matrix or deleted with its experiment. One that a new cell continues, under
// other names or with a further axis, isn't among them.
std::vector<change_record> removed_cells(const std::vector<experiment>& experiments,
                                         const std::string& target, past_reader& past);

}  // namespace gpusweep
