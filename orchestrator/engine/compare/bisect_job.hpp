#pragma once

#include "analysis/judge/bisection.hpp"
#include "engine/compare/version_comparison.hpp"

namespace gpusweep {

struct bisect_request {
  std::string good;  // revisions
  std::string bad;
  target where;
  comparison_settings settings;
  std::optional<deadline> limit;  // after which it tries no further commit
};

// Finds the commits that made the bad end slower than the good one. The same request goes on where
// an interrupted one had stopped.
bisection bisect(workspace& here, shared_database& store, versions& sources,
                 const bisect_request& asked);

}  // namespace gpusweep
