#pragma once

#include <map>
#include <set>
#include <string>
#include <tuple>

#include "store/reading/history_reader.hpp"

namespace gpusweep {

// Reads what came before one complete, full run on its target, and keeps the runs that it loads.
// Where a night's cell failed and then ran when it was repeated, the repeat takes its place.
class past_reader {
 public:
  // `line` has the runs that count, oldest first, and ends with that run.
  past_reader(connection& db, const std::vector<run_info>& line);

  // These cells of the run itself have failed, and have run in the repeat.
  void add_retries(const std::set<cell_name>& cells, std::int64_t repeat);

  // Up to and with the run, and with what `nightly` made of each point.
  series_history history(const cell_identity& cell, const metric& measured);

  // With its rounds.
  const run_record& run(std::int64_t id);

  // The last night that had the experiment, else the newest earlier run that had it, or null.
  const run_record* previous(const std::string& experiment);

  // The earlier runs that `nightly` judged, or else all of them. Newest first.
  [[nodiscard]] const std::vector<std::int64_t>& nights() const { return nights_; }

  // The last run that `nightly` judged, with those of the Slurm jobs that shared its work.
  [[nodiscard]] const std::vector<std::int64_t>& last_night() const { return last_night_; }

  // Whether `nightly` last said `broken` of it, rather than `fixed`.
  bool is_broken(const std::string& experiment, const std::string& cell, const std::string& metric);

 private:
  using series_key = std::tuple<std::string, std::string, std::string>;  // experiment, cell, metric

  void read_series();

  connection* db_;
  run_info run_;
  history_reader histories_;
  std::vector<std::int64_t> nights_;
  std::vector<std::int64_t> last_night_;
  // By plugin and unit too.
  std::map<std::tuple<std::string, std::string, series_key>, series_info> series_;
  std::map<series_key, std::map<std::int64_t, change_verdict>> verdicts_;
  std::map<cell_name, std::map<std::int64_t, std::int64_t>> retries_;  // each repeat's night
  std::map<std::int64_t, run_record> runs_;
  std::map<std::string, std::optional<std::int64_t>> previous_;
};

}  // namespace gpusweep
