#pragma once

#include <cstdint>
#include <string>

#include "model/results/run.hpp"
#include "store/connection.hpp"

// The rows that runs share. Each function gives the id, and adds the row if there is none.

namespace gpusweep {

std::int64_t text_id(connection& db, const std::string& text);
std::int64_t cell_id(connection& db, const cell_identity& cell);

// A series keeps the unit that it began with, so its history stays comparable.
struct stored_series {
  std::int64_t id;
  double factor;  // from the metric's unit to the series'
};

// A metric has a series for each kind of unit that it has had, such as MB/s and frames/s. The
// newest run decides its `better` and `decides`, so that a manifest can be corrected.
stored_series series_for(connection& db, std::int64_t cell, const run_info& run,
                         const metric& measured);

}  // namespace gpusweep
