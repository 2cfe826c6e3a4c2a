#pragma once

#include <cstdint>
#include <string>

#include "model/run.hpp"
#include "store/connection.hpp"

// The rows that runs share. Each function gives the id, and adds the row if there is none.

namespace gpusweep {

std::int64_t text_id(connection& db, const std::string& text);
std::int64_t cell_id(connection& db, const cell_identity& cell);

// Throws input_error if the series exists in another unit. The newest run decides its `better` and
// `decides`, so that a manifest can be corrected.
std::int64_t series_id(connection& db, std::int64_t cell, const run_info& run,
                       const metric& measured);

}  // namespace gpusweep
