#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "store/connection.hpp"

namespace gpusweep {

struct newest_run {
  std::string experiment;
  std::int64_t run;
  std::optional<std::int64_t> previous;  // only of a full run, and full itself
};

// For each experiment of a target, its newest complete full run, or failing that a partial one.
std::vector<newest_run> newest_runs(connection& db, const std::string& target);

}  // namespace gpusweep
