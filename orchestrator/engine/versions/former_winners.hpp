#pragma once

#include "engine/versions/code_version.hpp"
#include "engine/workspace.hpp"
#include "store/searches.hpp"

namespace gpusweep {

// Finds the winners that `tune` had chosen for a commit, where it has chosen others since.
class former_winners {
 public:
  former_winners(workspace& here, std::filesystem::path repository)
      : here_(&here), repository_(std::move(repository)) {}

  // Adds them to the dropped cells of a commit's version. Where it was never tuned, each cell of a
  // small search is added as a candidate.
  void add_to(version& made, const experiment& today, bool is_base);

 private:
  const std::vector<past_winner>& all_of(const std::string& name);
  bool has_searched(std::int64_t run, const experiment_info& own);
  const past_winner* choose(const std::vector<const past_winner*>& all, const experiment& own,
                            const version& made);

  workspace* here_;
  std::filesystem::path repository_;
  std::map<std::string, std::vector<past_winner>> by_experiment_;
  std::map<std::int64_t, std::vector<experiment_info>> by_run_;
  std::map<std::pair<std::string, std::string>, std::set<std::string>> strangers_;
};

}  // namespace gpusweep
