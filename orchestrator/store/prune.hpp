#pragma once

#include <cstdint>
#include <span>

#include "store/connection.hpp"

namespace gpusweep {

// `all` is the samples, the series and the attachments.
enum class raw_data : std::uint8_t { samples, all };

// The bytes of it that a run holds.
std::int64_t raw_bytes_of(connection& db, std::int64_t run, raw_data which);

// Removes a run with all that it holds. `latest` goes back to the runs before it.
void remove_run(connection& db, std::int64_t id);

// Drops raw data, and shrinks the file. Summaries and round medians stay.
void drop_raw_data(connection& db, std::span<const std::int64_t> runs, raw_data which);

}  // namespace gpusweep
