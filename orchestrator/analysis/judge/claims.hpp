#pragma once

#include <string>
#include <vector>

#include "model/claim.hpp"
#include "model/results/run.hpp"

namespace gpusweep {

// One record for each cell of the run that the claim is about. It holds or fails when its whole 95%
// interval lies on one side of the bound. The run needs its rounds and, for p99, its samples.
std::vector<claim_record> judge_claim(const claim& stated, const std::string& experiment,
                                      const manifest& plugin, const run_record& run);

// Only a run shows which parts there are. This says why the claim's metric is none of them, if so.
std::string doubt_about_metric(const claim& stated, const std::string& experiment,
                               const manifest& plugin, const run_record& run);

// The figure that a claim without `over` is about, from however few samples. Without any, it is the
// nearest that the cell's summary has.
std::optional<double> figure_for(const claim& bound, const cell_record& measured);

claim_verdict judge_bound(const claim& bound, const cell_record& measured);

// "above 1.5", "below 2000 us"
std::string bound_text(const claim& stated);

}  // namespace gpusweep
