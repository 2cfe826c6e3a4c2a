#pragma once

#include <string>
#include <vector>

#include "base/git/git.hpp"
#include "model/results/run.hpp"

// Which runs belong to one line of a repository's history. Runs come and go oldest first.

namespace gpusweep {

// The branch that names the run's line. It is empty for the main line.
std::string line_of(const run_info& run);

// A side branch's line has its own runs, and those of the main line from before its first. Where a
// target has no full run on the line, that of its newest run stands in.
std::vector<run_info> runs_on_line(std::vector<run_info> runs, const std::string& branch);

// The runs that the last of them may be judged against, and itself. All are of one target, and
// `ancestry` is of its commit.
std::vector<run_info> line_up_to_last(std::vector<run_info> runs, const git_ancestry& ancestry);

}  // namespace gpusweep
