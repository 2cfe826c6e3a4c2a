#pragma once

#include "analysis/history/night.hpp"
#include "engine/compare/comparison_plan.hpp"
#include "report/commands/diff_report.hpp"

namespace gpusweep {

// A night also holds its figures against stored ones, which had their own data and winners.
enum class stored_figures : std::uint8_t { none, also_compared };

// The last step before a comparison passes a cell. It makes the cell `not_compared` if its program
// is seen to use a changed file that isn't its side's own, if a changed file may lie behind an
// input that git ignores, or if the winner of `a` is unknown and couldn't be sought.
//
// There is a section for each of the settings' targets. One that is among the `troubles` isn't
// tried again, and one that can't be used is added to them.
void check_passing_cells(workspace& here, const versions& sources, const version& a,
                         const version& b, const comparison_settings& settings,
                         std::span<diff_section> sections, std::vector<trouble>& troubles,
                         stored_figures history = stored_figures::none);

}  // namespace gpusweep
