#pragma once

#include <span>

#include "experiment/experiment_file.hpp"

namespace gpusweep {

// An experiment whose name is new, and the earlier ones that it may have been.
struct new_name {
  const experiment* today = nullptr;
  std::vector<const experiment*> candidates;

  const experiment* predecessor = nullptr;
  std::vector<std::string> doubts;  // instead, the names of those that it may equally have been
};

// Gives each the candidate that is most like it both in its name and in what it does.
void match_renames(std::span<new_name> all);

}  // namespace gpusweep
