#pragma once

#include "search/space.hpp"

namespace gpusweep::search {

// How much each parameter that varies among some cells matters: the typical ratio of its worst
// value to its best, with all else equal. Few cells of a search differ in only one parameter, so a
// model of their figures fills in the others. The figures are positive, and the best come first.
std::map<std::string, double> importance(const std::vector<value_map>& cells,
                                         const std::vector<double>& figures);

}  // namespace gpusweep::search
