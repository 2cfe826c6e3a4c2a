#pragma once

#include <span>

#include "model/results/run.hpp"

namespace gpusweep {

// None for a cell that failed, that its plugin doubts, or that lacks one of the goal's metrics.
std::optional<merit> merit_of(const tuning_goal& goal, const cell_record& measured);

// The first of the goal's metrics that an ok cell lacks, or nothing.
std::string missing_metric(const tuning_goal& goal, const cell_record& measured);

// Ends a search with what its finalists' fresh rounds say. The defaults, if there are any, were
// measured beside them.
void conclude_search(search_record& search, const tuning_goal& goal,
                     std::vector<const cell_record*> finalists, const cell_record* defaults);

// Gives a search the cell's key and its figure of the objective.
void take_figure(search_record& search, const cell_record& best);

}  // namespace gpusweep
