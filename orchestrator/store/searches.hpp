#pragma once

#include <functional>
#include <span>

#include "model/tuning.hpp"
#include "store/connection.hpp"

namespace gpusweep {

// Each replaces what the run has of the same search.
void store_searches(connection& db, std::int64_t run, std::span<const search_record> searches);

std::vector<search_record> load_searches(connection& db, std::int64_t run);

// Whose winners count.
struct checked_out {
  std::string branch;
  std::function<bool(const std::string& commit)> has_merged;
};

// One for each search and target, the newest first. That is the branch's own, or else the newest of
// the main line and of the commits that are merged, or else any. Some may have been refuted.
std::vector<winner> load_winners(connection& db, const checked_out& line);

struct past_winner {
  std::int64_t run = 0;
  std::string target;
  std::string fixed;     // as in a search_record
  std::string settings;  // cell::settings_text()
  std::string commit;
  bool is_dirty = false;
};

// All that have ever won in that experiment, the newest first.
std::vector<past_winner> load_past_winners(connection& db, const std::string& experiment);

// A later run on its target in which its search ended without a winner. Or the last that measured
// it there, if it gave a wrong result, or failed in a search.
std::optional<std::int64_t> run_that_refutes(connection& db, const winner& won);

// The runs that share a search_record::job, oldest first.
std::vector<std::int64_t> runs_of_job(connection& db, const std::string& job);

// The runs from which a search of that experiment may learn, the newest first: of each target, a
// few searches and a few other runs.
std::vector<std::int64_t> runs_to_learn_from(connection& db, const std::string& experiment);

}  // namespace gpusweep
