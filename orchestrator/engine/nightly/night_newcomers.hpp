#pragma once

#include "analysis/history/night.hpp"
#include "engine/run/parallel_runs.hpp"
#include "store/reading/past_reader.hpp"

namespace gpusweep {

// Figures without a history may be old ones under new names. This measures their cells beside the
// commit of an earlier night, adds what that shows to the run's changes, and counts the cells that
// are simply new.
void judge_newcomers(workspace& here, shared_database& store, const target& where,
                     const std::vector<experiment>& experiments, past_reader& past,
                     const std::vector<figure_name>& newcomers, judged_run& tonight);

}  // namespace gpusweep
