#pragma once

#include "analysis/night.hpp"
#include "engine/version_comparison.hpp"

namespace gpusweep {

struct against_result {
  std::string base;                    // its title
  std::vector<diff_section> sections;  // one for each target that could be measured
  std::vector<trouble> troubles;

  [[nodiscard]] exit_status status() const;
};

// The job of `run --against`: the working tree against a revision, on all the targets at once.
against_result judge_against(workspace& here, versions& sources, const std::string& revision,
                             const std::vector<target>& targets,
                             const comparison_settings& settings);

}  // namespace gpusweep
