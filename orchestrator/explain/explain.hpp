#pragma once

#include "explain/finding.hpp"
#include "model/run.hpp"

namespace gpusweep {

// Of a run that was loaded with its rounds. Raw samples add to it.
explanation explain(const run_record& run);

}  // namespace gpusweep
