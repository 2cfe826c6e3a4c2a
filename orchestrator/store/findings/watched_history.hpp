#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "model/results/finding_record.hpp"
#include "store/connection.hpp"

// Reads the symptoms out of one experiment's runs on one target.

namespace gpusweep {

// Each with the id of its run.
template <class Record>
using of_runs = std::vector<std::pair<std::int64_t, Record>>;

// A cell that failed or a claim that didn't hold.
struct failure_record {
  std::string cell;
  std::string metric;  // as in a change_record
  std::string note;
};

struct watched_history {
  std::string target;
  std::string experiment;
  std::vector<run_info> runs;  // those that count, oldest first, of one line of history
  of_runs<change_record> changes;
  of_runs<acceptance_record> acceptances;  // the oldest first
  of_runs<failure_record> failures;
};

std::vector<symptom> read_slowdowns(connection& db, const watched_history& watched);
std::vector<symptom> read_failures(connection& db, const watched_history& watched);

// Each run's place among the `runs`, by its id.
inline std::map<std::int64_t, std::size_t> places_of(const watched_history& watched) {
  std::map<std::int64_t, std::size_t> places;
  for (const run_info& each : watched.runs) places.emplace(each.id, places.size());
  return places;
}

}  // namespace gpusweep
