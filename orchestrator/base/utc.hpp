#pragma once

#include <chrono>
#include <string>

// Times are stored as ISO 8601 in UTC, which sorts as text.
namespace gpusweep {

// To the second, without the closing Z: 2026-03-01T02:30:00.
std::string utc_second(std::chrono::seconds since_1970);

// Of a stored time, less its fraction.
std::chrono::seconds seconds_of(const std::string& iso_time);

// To the millisecond, so that quick runs still sort in order.
std::string utc_now();

// The end of the same second, that many days earlier.
std::string days_before(const std::string& iso_time, double days);

}  // namespace gpusweep
