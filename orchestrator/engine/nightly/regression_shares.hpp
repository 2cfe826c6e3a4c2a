#pragma once

#include <vector>

#include "analysis/judge/bisection.hpp"

// A night's regression may have several causes. Each then gets a change of its own, so that it is
// fixed or accepted by itself. Their figures follow on from each other.

namespace gpusweep {

// One for each culprit that has slowed the figure by the margin, or else just the change, with the
// `failure` of the search in its evidence.
std::vector<change_record> shares_of_commits(const change_record& change, const bisection& found,
                                             const std::string& failure, double margin);

// Accepts the shares of the announced commits, or all if the row is accepted. That row is the
// figure's in tonight's comparison of the last good commit with today's. What the machine has added
// gets a share of its own, since no trailer speaks for it.
std::vector<acceptance_record> accept_shares(std::vector<change_record>& shares,
                                             const diff_row& row,
                                             const std::vector<git_trailer>& announced,
                                             double margin);

}  // namespace gpusweep
