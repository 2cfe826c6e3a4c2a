#pragma once

#include <functional>

#include "explain/finding.hpp"
#include "model/results/run.hpp"

namespace gpusweep {

// Gives the roles of an experiment's parameters, and the kinds of its metrics.
using manifest_source = std::function<manifest(const experiment_info&)>;

// The run must have its rounds. With raw samples too, more can be found.
explanation explain(const run_record& run, const manifest_source& manifest_of);

}  // namespace gpusweep
