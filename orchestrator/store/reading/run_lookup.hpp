#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/results/run.hpp"
#include "store/connection.hpp"

namespace gpusweep {

// `latest` means the newest complete, full run, except to --resume, where it is the newest
// unfinished one.
enum class latest_means : std::uint8_t { complete, unfinished };

// The run that an id, a label, `latest` or `latest~N` names, among one target's runs unless
// `target` is empty. Throws input_error if there is none, or if several targets have one.
// `latest` passes over the runs of side branches other than `branch`, unless that leaves none.
// Without a branch, it takes that of the target's newest run.
std::int64_t find_run(connection& db, const std::string& target, const std::string& name,
                      latest_means latest, const std::optional<std::string>& branch);

std::optional<std::int64_t> run_with_uuid(connection& db, const std::string& uuid);

// Sorted by name.
std::vector<std::string> list_targets(connection& db);

bool has_target(connection& db, const std::string& target);

// Throws input_error, with the nearest name, unless the target has runs.
void require_target(connection& db, const std::string& target);

struct newest_run {
  std::string experiment;
  std::int64_t run;
  std::optional<std::int64_t> previous;  // only of a full run, and full itself
};

// For each experiment of a target, its newest complete full run, or failing that a partial one.
// Only the runs in `among` count.
std::vector<newest_run> newest_runs(connection& db, const std::string& target,
                                    const std::vector<run_info>& among);

}  // namespace gpusweep
