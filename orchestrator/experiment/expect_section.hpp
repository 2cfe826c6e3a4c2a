#pragma once

#include <vector>

#include "experiment/yaml/yaml_node.hpp"
#include "model/claim.hpp"

namespace gpusweep {

// Refuses a claim that matches none of the cells, or that has no cell to divide by.
claim read_claim(const yaml::node& source, const manifest& plugin, const std::vector<cell>& cells);

// A claim of only `metric`, `statistic`, `above` and `below`, as under `subject_to`.
claim read_bound(const yaml::node& source, const yaml::fields& fields, const manifest& plugin);

}  // namespace gpusweep
