#pragma once

#include <span>

#include "model/tuning.hpp"
#include "store/connection.hpp"

namespace gpusweep {

// Each replaces what the run has of the same search.
void store_searches(connection& db, std::int64_t run, std::span<const search_record> searches);

std::vector<search_record> load_searches(connection& db, std::int64_t run);

// The rows of the view `winners`, the newest first.
std::vector<winner> load_winners(connection& db);

// The runs that share a search_record::job, oldest first.
std::vector<std::int64_t> runs_of_job(connection& db, const std::string& job);

// The runs from which a search of that experiment may learn, the newest first: of each target, a
// few searches and a few other runs.
std::vector<std::int64_t> runs_to_learn_from(connection& db, const std::string& experiment);

}  // namespace gpusweep
