#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "model/results/finding_record.hpp"
#include "store/connection.hpp"

namespace gpusweep {

// As they were last stored, oldest first.
std::vector<finding_record> load_findings(connection& db);

// In place of all that are stored. One without an id gets a new one.
void store_findings(connection& db, std::span<const finding_record> findings);

std::vector<acceptance_record> load_acceptances(connection& db, std::int64_t run);

// Where the run has one of that figure and level already, the later one stays. Gives whether any
// was stored.
bool add_acceptances(connection& db, std::int64_t run, std::span<const acceptance_record> all);

}  // namespace gpusweep
