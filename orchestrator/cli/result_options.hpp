#pragma once

#include <set>
#include <vector>

#include "cli/command.hpp"
#include "experiment/stored_cell_filter.hpp"
#include "model/results/history.hpp"
#include "store/reading/run_reader.hpp"

namespace gpusweep {

// --experiment, --metric and --only, which `compare` and `history` share.
std::vector<option> series_options();

// The ids of the series that those options choose. Without --metric, people get only the metrics
// that decide. Throws input_error if the options match nothing.
std::set<std::int64_t> choose_series(workspace& here, const arguments& given,
                                     const std::vector<series_info>& all);

option run_argument();

// The latest run, if none is named.
run_record chosen_run(workspace& here, const arguments& given, run_detail detail);

option branch_option();

}  // namespace gpusweep
