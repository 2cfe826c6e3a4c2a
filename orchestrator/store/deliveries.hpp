#pragma once

#include <vector>

#include "store/connection.hpp"

namespace gpusweep {

// What `nightly` found in a run is owed to the team until it has been delivered.
void owe_findings_of(connection& db, std::int64_t run);
// Oldest first.
std::vector<std::int64_t> undelivered_runs(connection& db);
void mark_delivered(connection& db, std::int64_t run);

}  // namespace gpusweep
