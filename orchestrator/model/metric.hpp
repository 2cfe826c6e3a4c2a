#pragma once

#include <string>

#include "base/enum_names.hpp"

namespace gpusweep {

// The metric that counts the benchmarks of a `results` file that failed.
inline constexpr const char* failed_benchmarks_metric = "failed_benchmarks";

GPUSWEEP_ENUM(direction, lower, higher, neither);

// A `total` is a time from end to end, with the transfers of the memory mode. A `phase` is one
// stretch of that time.
GPUSWEEP_ENUM(metric_kind, plain, total, phase);

// Which clock's ticks bound a time. `none` suits a mean over many calls, which is finer than a
// tick.
GPUSWEEP_ENUM(metric_clock, host, device, none);

// How samples become a round's figure, and rounds a cell's. A median would hide what happens in
// only a few of them.
GPUSWEEP_ENUM(metric_summary, median, mean);

// A program's printed figures keep their order, since they may be rows of a table as well as
// repetitions. Where nothing shows which way they are better, `lower` is a guess.
GPUSWEEP_ENUM(metric_origin, measured, printed, printed_without_direction);

struct metric {
  std::string name;
  std::string unit = "us";
  direction better = direction::lower;
  bool decides = false;  // a regression in it sets the exit status
  metric_summary summary = metric_summary::median;
  metric_origin origin = metric_origin::measured;

  [[nodiscard]] bool is_printed() const { return origin != metric_origin::measured; }
  [[nodiscard]] bool is_direction_guessed() const {
    return origin == metric_origin::printed_without_direction;
  }
};

// More is better of something in each second, and less of time, energy or cycles, also for each of
// something. Of a size, a count or a share, nobody can tell.
direction direction_of(const std::string& unit);

// A metric or a series, with what only its manifest knows.
struct declared_metric : metric {
  std::string description;
  std::string pass;  // that records it; empty for the timed round
  metric_kind kind = metric_kind::plain;
  metric_clock clock = metric_clock::host;
  std::string repeats;  // a parameter that counts how often this phase occurs
  std::string against;  // a metric that a chart of this series shows as the true value
  std::string limit;    // a metric that the values of this series should stay below
};

}  // namespace gpusweep
