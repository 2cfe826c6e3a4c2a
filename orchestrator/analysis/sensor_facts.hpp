#pragma once

#include <string>

#include "model/results/run.hpp"

namespace gpusweep {

// A run's telemetry as facts of its environment: the median clocks, the highest temperature and
// power, and how many rounds were throttled. What was never read is left out.
fact_map sensor_facts(const run_record& run);

// Whether two values of a fact differ by no more than they do from one night to the next anyway.
bool is_same_reading(const std::string& key, const std::string& a, const std::string& b);

}  // namespace gpusweep
