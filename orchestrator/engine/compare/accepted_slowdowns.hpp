#pragma once

#include <map>
#include <string>
#include <vector>

#include "engine/compare/version_comparison.hpp"

namespace gpusweep {

// By the index of a row: the commits with a trailer whose slowdown is still in it.
using announcements = std::map<std::size_t, std::vector<git_trailer>>;

// Gives the verdict `accepted` to each regression that commits with the trailer Accept-Slowdown
// account for. The rows compare the commit `a` with `b` on one target, or with the working tree if
// `b` is empty. Unless such commits are all that lies between, each commit is measured beside the
// one before it, so that a trailer can't cover another's slowdown.
announcements accept_slowdowns(workspace& here, shared_database& store, versions& sources,
                               const target& where, comparison_settings settings,
                               const std::string& a, const std::string& b,
                               std::vector<diff_row>& rows);

}  // namespace gpusweep
