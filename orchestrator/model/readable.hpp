#pragma once

#include <string>
#include <string_view>

#include "model/results/run.hpp"

// Figures as people read them.

namespace gpusweep {

// Three significant digits, in the unit that keeps the number short: "1.25 ms", "3.42 TB/s".
std::string readable(double value, std::string_view unit);

// With the larger half of its interval: "1.25 ms ±0.4%".
std::string readable(const summary& total, std::string_view unit);

// "+15.2%" for a ratio near 1, and "3.10x" for one far from it.
std::string readable_change(double ratio);
// The same, or the difference where the figures have no ratio: "+5.00 us".
std::string readable_change(double before, double after, std::string_view unit);

// "2026-03-01 02:30"
std::string readable_time(const std::string& iso_time);

// "run 7 (nightly) on orin, Orin NX, 2026-03-01 02:30 UTC, commit 1a2b3c4"
std::string describe_run(const run_info& run);

}  // namespace gpusweep
