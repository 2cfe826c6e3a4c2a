#pragma once

#include <vector>

#include "model/results/finding_record.hpp"

namespace gpusweep {

// One finding for each change, oldest first. A change that was among the `earlier` keeps its id,
// and a new one has 0.
std::vector<finding_record> findings_of(std::vector<symptom> symptoms,
                                        const std::vector<finding_record>& earlier);

// The finding that some symptoms of one change make.
finding_record summed_up(std::int64_t id, std::vector<symptom> symptoms);

}  // namespace gpusweep
