#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/judge/comparison.hpp"
#include "analysis/judge/positions.hpp"

// A program may print more figures because it does more work, or fewer because the slow ones no
// longer match the pattern. Neither need move their median.

namespace gpusweep {

// The total of one execution's times, if b prints more of them.
std::optional<position> total_of_more_times(const judged_side& a, const judged_side& b);

// What comparison::other_count says.
std::string other_count_note(const judged_side& a, const judged_side& b,
                             const circumstances& known);

}  // namespace gpusweep
