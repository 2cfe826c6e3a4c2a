#pragma once

#include "experiment/experiment_file.hpp"

namespace gpusweep {

// The command line's --set and --only, as they apply to any version of an experiment. That may lack
// a parameter that they name, and then only the other assignments count.
struct cell_choice {
  std::vector<std::string> set;
  std::vector<std::string> only;

  [[nodiscard]] bool is_whole() const { return set.empty() && only.empty(); }

  // Without the assignments that name a parameter that the plugin lacks.
  [[nodiscard]] cell_choice known_to(const manifest& plugin) const;

  // None where it has only winners' places, or can't take a value that is given.
  [[nodiscard]] std::vector<cell> cells_of(const experiment& own) const;
};

}  // namespace gpusweep
