#pragma once

#include <ostream>
#include <span>

#include "model/tuning.hpp"
#include "report/format.hpp"

namespace gpusweep {

// A row for each search that has a cell to show. Each comes with its target.
void print_winners(std::ostream& out,
                   std::span<const std::pair<std::string, search_record>> searches, format style);

// For `tune --emit`. The winners come newest first.
std::string winners_json(const std::vector<winner>& all);
std::string winners_header(const std::vector<winner>& all);

}  // namespace gpusweep
