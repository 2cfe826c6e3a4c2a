#pragma once

#include "explain/trace/traced_program.hpp"

// Each rule finds the steps that show one cause, and plays the schedule as it would be after the
// fix. It errs towards too much to win. docs/diagnose.md has the thresholds.
namespace gpusweep::program_rules {

using outcome = std::optional<program_finding>;

// copy_causes.cpp
outcome pageable_copies(const traced_program& program);
outcome small_copies(const traced_program& program);

// memory_causes.cpp
outcome allocates_in_loop(const traced_program& program);
outcome managed_faults(const traced_program& program);
outcome managed_launch(const traced_program& program);
outcome polling_contention(const traced_program& program);

// launch_causes.cpp
outcome launch_bound(const traced_program& program);
outcome launch_contention(const traced_program& program);
outcome full_queue(const traced_program& program);
outcome compiles_at_start(const traced_program& program);

// wait_causes.cpp
outcome default_stream(const traced_program& program);
outcome waits_too_often(const traced_program& program);
outcome host_bound(const traced_program& program);

}  // namespace gpusweep::program_rules
