#pragma once

#include "analysis/history/night.hpp"
#include "engine/run/parallel_runs.hpp"

namespace gpusweep {

enum class sought_for : std::uint8_t { tonight, earlier_night };

// Says of each regression among the run's changes that has no cause yet whether the code or the
// machine is behind it. It measures the last good commit again beside the working tree, and bisects
// for as long as gpusweep.yaml allows. What goes wrong on the way leaves the cause unknown, with
// the reason.
void find_causes(workspace& here, shared_database& store, const target& where,
                 const std::vector<experiment>& experiments, run_record& tonight, sought_for when);

// Those of the figures that are `unconfirmed` among the run's changes have `regressed` after all,
// if they are worse beside the last good commit. That gives as many rounds of the old code as it
// takes.
void confirm_by_commit(workspace& here, shared_database& store, const target& where,
                       const std::vector<experiment>& experiments, run_record& tonight,
                       const std::set<figure_name>& figures);

}  // namespace gpusweep
