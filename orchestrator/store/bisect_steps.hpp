#pragma once

#include <map>
#include <string>

#include "store/connection.hpp"

// The comparisons that a search has made are listed until it ends, so that it can go on after an
// interruption. The caller names the search and its steps.

namespace gpusweep {

void add_bisect_step(connection& db, const std::string& search, const std::string& step,
                     std::int64_t run);

// The run of each step, less those that have been removed.
std::map<std::string, std::int64_t> bisect_steps(connection& db, const std::string& search);

void end_bisect(connection& db, const std::string& search);

}  // namespace gpusweep
