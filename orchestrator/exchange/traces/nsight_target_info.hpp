// The TARGET_INFO_ tables of Nsight Systems' export, which describe where the program ran.
#pragma once

#include "exchange/traces/foreign_database.hpp"
#include "exchange/traces/recording.hpp"
#include "exchange/traces/stream_table.hpp"

namespace gpusweep::traces {

// Tells `streams` the kind of each stream.
void read_nsight_streams(foreign_database& database, stream_table& streams);

// Those of the device and of its host.
fact_map read_nsight_facts(foreign_database& database, const used_device& used);

// The time since 1970 at which the file's clock read 0, or -1 if the file doesn't tell it.
std::int64_t read_nsight_epoch_ns(foreign_database& database);

}  // namespace gpusweep::traces
