#pragma once

#include <string>
#include <vector>

#include "analysis/judge/diff.hpp"
#include "base/git/git_repository.hpp"

// What `bisect` found.

namespace gpusweep {

// From the best to the worst, of those that were compared with the good end.
GPUSWEEP_ENUM(commit_verdict, good, inconclusive, bad, skipped);

struct tried_commit {
  git_commit commit;
  std::optional<double> ratio;  // over the good end, of the figure that is worst here
  commit_verdict outcome = commit_verdict::skipped;
  std::string note;
};

// Whether a row is about a figure that is sought. A former cell has other keys in later commits.
inline bool bears_on(const diff_row& sought, const diff_row& row) {
  return sought.experiment == row.experiment && sought.measured.name == row.measured.name &&
         (sought.cell == row.cell || sought.is_of_former_cell);
}

// One slowdown.
struct culprit {
  std::vector<git_commit> commits;  // the first bad one, or those that it is among, oldest first
  std::string obstacle;             // why it is no single commit
  std::vector<diff_row> slowed;     // the figures that it made worse
  std::vector<diff_row> others;     // what else changed in their cells

  [[nodiscard]] std::string first_bad() const { return commits.size() == 1 ? commits[0].hash : ""; }
};

struct bisection {
  std::vector<diff_row> ends;    // the bad one against the good one
  std::vector<diff_row> slowed;  // those of them that were sought
  std::vector<tried_commit> tried;
  std::vector<culprit> culprits;

  // Something is worse at the bad end, or may be.
  [[nodiscard]] bool has_finding() const {
    return !slowed.empty() || std::ranges::any_of(ends, is_finding);
  }
};

}  // namespace gpusweep
