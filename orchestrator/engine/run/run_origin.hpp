#pragma once

#include <optional>

#include "engine/workspace.hpp"
#include "experiment/experiment_file.hpp"

// Where in a repository's history a run belongs.

namespace gpusweep {

enum class run_purpose : std::uint8_t { by_hand, nightly };

// With a random seed, and the commit and branch of the experiments' repository.
run_info new_run(workspace& here, const std::vector<experiment>& experiments,
                 run_purpose purpose = run_purpose::by_hand);

// The branch that is checked out here. None outside the repository that the newest run came from,
// or if the database has no side branch to tell it from.
std::optional<std::string> branch_in_view(connection& db);

// The branch whose line of history a command shows: the one that it was given, else the one that is
// checked out, else the main line. It tells the user what that leaves out.
std::string line_to_show(connection& db, const std::string& given);

}  // namespace gpusweep
