#pragma once

#include "model/results/run.hpp"

namespace gpusweep {

// Masks the secrets in the names, parameters and facts of a run from another tool. A secret becomes
// ***, so a history outlasts a new token. Names that would then be alike get stand-ins instead.
void mask_names(run_record& run);

}  // namespace gpusweep
