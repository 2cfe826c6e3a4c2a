#pragma once

#include "cli/command.hpp"
#include "engine/compare/against_job.hpp"

// What `run --against` and `bisect` share.

namespace gpusweep {

option margin_option();
option output_change_option();

// From --margin and --rounds.
comparison_settings comparison_settings_from(const arguments& given);

// From PATH, --set and --only.
asked_experiments experiments_to_compare(workspace& here, const arguments& given);

}  // namespace gpusweep
