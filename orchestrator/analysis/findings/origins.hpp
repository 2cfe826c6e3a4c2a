#pragma once

#include <string>
#include <vector>

#include "model/results/finding_record.hpp"

// The keys in symptom::origins.

namespace gpusweep {

inline std::string origin_of_commit(const std::string& commit) {
  return "commit " + commit;
}

// A run's own key comes first. Its commit's follows unless the run before, which may be null, had
// the same code, so that the commit can't be the cause.
inline void add_origins(const run_info& run, const run_info* before,
                        std::vector<std::string>& origins) {
  // Slurm's jobs of one night are several runs with one seed.
  const std::string when = run.is_judged && run.seed ? std::to_string(*run.seed) : run.started_at;
  origins.push_back("run " + when + " " + run.target);
  if (!run.git_commit.empty() && (before == nullptr || before->git_commit != run.git_commit))
    origins.push_back(origin_of_commit(run.git_commit));
}

// How many of the first keys are those of the likeliest run.
inline std::size_t likeliest_origins(const symptom& of) {
  return of.origins.size() > 1 && of.origins[1] == origin_of_commit(of.since.commit) ? 2 : 1;
}

inline void begin_with(symptom& made, const run_info& run, const run_info* before) {
  made.target = run.target;
  made.side_branch = run.is_on_side_branch ? run.git_branch : "";
  made.run = run.id;
  made.since = {run.started_at, run.git_commit};
  add_origins(run, before, made.origins);
}

}  // namespace gpusweep
