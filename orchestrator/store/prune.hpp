#pragma once

#include <cstdint>
#include <span>

#include "store/connection.hpp"

namespace gpusweep {

// The bytes of raw samples, series and attachments that a run holds.
std::int64_t raw_bytes_of(connection& db, std::int64_t run);

// Drops those, and shrinks the file. Summaries and round medians stay.
void drop_raw_data(connection& db, std::span<const std::int64_t> runs);

}  // namespace gpusweep
