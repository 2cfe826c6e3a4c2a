#pragma once

#include <optional>

#include "explain/study.hpp"

// Each rule gives its strongest case in a study, if it has one. docs/explain.md has the thresholds.
namespace gpusweep::rules {

using outcome = std::optional<finding>;

// dispatch_rules.cpp
outcome polling_contention(const study& cells);
outcome launch_bound(const study& cells);
outcome graph_pays(const study& cells);
outcome full_queue(const study& cells);

// memory_rules.cpp
outcome managed_faults(const study& cells);
outcome managed_launch(const study& cells);
outcome zero_copy_reuse(const study& cells);
outcome bandwidth_roof(const study& cells);

// stream_rules.cpp
outcome default_stream(const study& cells);
outcome pageable_copies(const study& cells);
outcome concurrency_limit(const study& cells);

// contention_rules.cpp
outcome launch_contention(const study& cells);
outcome profiler_cost(const study& cells);
outcome low_occupancy(const study& cells);

// noise_rules.cpp
outcome throttling(const study& cells);
outcome bimodal(const study& cells);
outcome noisy(const study& cells);

}  // namespace gpusweep::rules
