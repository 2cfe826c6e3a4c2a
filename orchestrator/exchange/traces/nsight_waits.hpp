#pragma once

#include "exchange/traces/call_index.hpp"
#include "exchange/traces/foreign_database.hpp"
#include "exchange/traces/stream_table.hpp"

namespace gpusweep::traces {

// Gives the calls that record an event or wait their stream, and the record that each waits for.
// `streams` must know all work.
void read_nsight_waits(foreign_database& database, const call_index& calls, stream_table& streams);

}  // namespace gpusweep::traces
