#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// Numbers as people write them. The parse functions throw an input_error without a position.
namespace gpusweep {

// 1048576, 1_048_576, 2^20, 1Mi, 1e6, 4k. A leading zero is not octal.
std::int64_t parse_count(std::string_view text);

// A count with an optional B: 48KiB, 1.5 MB, 4096.
std::int64_t parse_bytes(std::string_view text);

// 10us, 1.5 ms, 2min. Only zero may go without a unit.
std::chrono::nanoseconds parse_duration(std::string_view text);

double parse_real(std::string_view text);

// 5% or 0.05.
double parse_fraction(std::string_view text);

// How many microseconds one `unit` is, if it is a unit of time.
std::optional<double> microseconds_per(std::string_view unit);

// A leading number and whatever follows it: "1.5 GB/s" gives 1.5 and "GB/s".
struct quantity {
  double number = 0;
  std::string unit;
};
std::optional<quantity> split_quantity(std::string_view text);

// The one spelling used in cell keys: the largest unit, up to seconds, that leaves a whole number.
std::string duration_text(std::chrono::nanoseconds duration);

// The shortest text that reads back as the same number.
std::string real_text(double number);

}  // namespace gpusweep
