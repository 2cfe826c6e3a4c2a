#pragma once

#include "analysis/judge/comparison.hpp"

// A round's median drops an execution that is far worse than the others, and trimming drops such a
// round. That is right for a stray one. But a change may make a program slow only now and then.

namespace gpusweep {

bool has_slow_executions(const judged_side& side, direction better, double margin);

// Where the rounds of some nights have two modes far apart, chance moves a median or a trimmed mean
// from one to the other. So if b's rounds keep to those modes, only how often each comes can show a
// change. This is the p of that, or none if it doesn't apply.
std::optional<double> p_of_other_mix(std::vector<double> a, std::vector<double> b,
                                     const circumstances& known);

// Gives `found`, unless b has more slow executions or slower ones, and its plain mean is worse by
// more than the margin. It then gives the two means, with a p that is about how frequent those
// executions are.
comparison with_slow_executions(comparison found, const judged_side& a, const judged_side& b,
                                const circumstances& known);

}  // namespace gpusweep
