#pragma once

#include "analysis/history/night.hpp"
#include "engine/compare/version_comparison.hpp"

namespace gpusweep {

// The experiments that a command was asked to compare.
struct asked_experiments {
  std::unique_ptr<versions> sources;  // null if there are only gaps
  std::vector<gap> gaps;
  experiment_listing listing;
};

struct against_result {
  std::vector<diff_section> sections;  // one for each target
  std::vector<trouble> troubles;
  std::vector<std::string> notes;

  [[nodiscard]] exit_status status() const;
};

// The job of `run --against`: the working tree against a revision, on all the targets at once.
against_result judge_against(workspace& here, asked_experiments& asked, const std::string& revision,
                             const std::vector<target>& targets,
                             const comparison_settings& settings);

// Those of one target, as rows that weren't compared.
std::vector<diff_row> rows_of_gaps(const std::vector<gap>& gaps, const std::string& target_name);

}  // namespace gpusweep
