#pragma once

#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "analysis/judge/comparison.hpp"
#include "model/results/history.hpp"
#include "store/connection.hpp"

namespace gpusweep {

// In the order in which their cells first appeared. An empty target means all.
std::vector<series_info> list_series(connection& db, const std::string& target);

// As the view `latest` has them. With a side branch, its newest attempts come first.
std::vector<latest_result> load_latest(connection& db, const std::string& target,
                                       const std::string& side_branch);

// Each piece of hardware that the target's name has stood for.
std::vector<std::string> hardware_of_target(connection& db, const std::string& target);

// The first night after the experiment's last run, if it has found the experiment deleted, or has
// brought a new one of the same plugin, as a renaming does.
std::optional<std::int64_t> night_that_retired(connection& db, const std::string& experiment,
                                               const run_info& last);

// Reads whole histories. Their points refer to runs that this object owns.
class history_reader {
 public:
  // Only these runs count. They are oldest first, and of one line of history.
  history_reader(connection& db, std::vector<run_info> runs);

  // Newest first.
  [[nodiscard]] std::vector<const run_info*> runs_with(const std::string& experiment);

  // `retries` has, by the id of a run that isn't among these, the run whose figure it gives.
  series_history read(const series_info& series,
                      const std::map<std::int64_t, std::int64_t>& retries = {});

 private:
  const std::unordered_map<std::int64_t, int>& methods_of(const std::string& experiment);

  connection* db_;
  std::vector<run_info> runs_;  // complete and full, oldest first
  std::unordered_map<std::int64_t, const run_info*> by_id_;
  std::map<std::string, std::unordered_map<std::int64_t, int>> methods_;
};

// The values of the few runs before one, in its power mode. Its cost doesn't grow with the history.
class recent_history {
 public:
  recent_history(connection& db, const run_info& before);

  [[nodiscard]] values_by_version values(const cell_identity& cell, const metric& measured) const;

 private:
  connection* db_;
  std::string target_;
  std::unordered_map<std::int64_t, std::vector<std::pair<std::int64_t, double>>> by_series_;
  std::map<std::pair<std::int64_t, std::string>, std::string> versions_;  // by run and experiment
};

}  // namespace gpusweep
