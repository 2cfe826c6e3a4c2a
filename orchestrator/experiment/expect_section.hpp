#pragma once

#include <vector>

#include "experiment/yaml_node.hpp"
#include "model/claim.hpp"

namespace gpusweep {

// Refuses a claim that matches none of the cells, or that has no cell to divide by.
claim read_claim(const yaml::node& source, const manifest& plugin, const std::vector<cell>& cells);

}  // namespace gpusweep
