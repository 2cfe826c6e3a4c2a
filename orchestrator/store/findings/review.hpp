#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/results/finding_record.hpp"
#include "store/connection.hpp"

namespace gpusweep {

inline constexpr int first_format_with_findings = 6;

// Brings the stored findings up to date with the runs. It reads only the histories that have
// changed since it last did, which the database's triggers note. Whoever stores or removes a full
// run calls it.
void review_findings(connection& db);

// Those of the main line, and of that side branch unless it is empty. They are reviewed first, in
// case a writer was killed, unless the database may only be read.
std::vector<finding_record> findings_on_line(connection& db, const std::string& side_branch);

// Gives the finding as it then is. Throws input_error if there is no such finding, or if it is
// fixed.
finding_record accept_finding(connection& db, std::int64_t id, const std::string& why);

}  // namespace gpusweep
