#pragma once

#include "explain/explain.hpp"
#include "report/page_types.hpp"

namespace gpusweep {

// A winner with its tries and its gain. `runs` are those that searched for it, with their rounds.
page_winner winner_of(const winner& won, const std::vector<run_record>& runs,
                      const manifest_source& manifest_of);

}  // namespace gpusweep
