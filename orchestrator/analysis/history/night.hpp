#pragma once

#include <string>
#include <vector>

#include "analysis/judge/diff.hpp"
#include "model/results/finding_record.hpp"

namespace gpusweep {

// Something that kept `nightly` from its work.
struct trouble {
  std::string target;  // empty if it is no target's
  std::string cause;
};

// A cell that was asked for, and couldn't even be measured.
struct gap {
  std::string target;
  std::string experiment;
  std::string cell;
  std::string cause;
  bool is_whole = true;  // none of its experiment is measured there
};

// A cell, and one of its metrics.
using figure_name = std::pair<cell_name, std::string>;

struct judged_run {
  run_record run;                               // with its changes
  std::vector<environment_change> environment;  // since the run before it
  std::size_t new_cells = 0;                    // that there was nothing to hold against
};

// All that one `nightly` has to report.
struct night {
  std::string started_at;
  std::vector<trouble> troubles;
  std::vector<gap> gaps;
  std::vector<judged_run> runs;
  std::vector<run_record> undelivered;  // earlier runs, with only the news that the team missed
  std::vector<finding_record> open;     // tonight's and earlier ones, oldest first
  bool had_bad_input = false;           // among the troubles

  [[nodiscard]] exit_status status() const;

  // A regression, a failed cell or a failed claim, whether new or not.
  [[nodiscard]] bool has_findings() const;

  // Something that the team must hear, and hasn't heard before; or trouble, every night.
  [[nodiscard]] bool has_news() const;
};

// Those that fail a test, and those that are news.
constexpr bool raises_alarm(change_verdict verdict) {
  return verdict <= change_verdict::not_compared;
}
constexpr bool is_news(change_verdict verdict) {
  return verdict <= change_verdict::changed;
}

}  // namespace gpusweep
