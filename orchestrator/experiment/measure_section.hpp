#pragma once

#include "experiment/yaml/yaml_node.hpp"
#include "model/manifest.hpp"
#include "model/measure_settings.hpp"

namespace gpusweep {

// Where it asks for an instrument, `plugin` becomes a copy that has that one's metrics too.
measure_settings read_measure(const yaml::node& section, manifest_ptr& plugin,
                              measure_settings defaults, std::vector<std::string>& warnings);

// Its `margin`, which may name the metrics of any instrument, and so is read after those.
void read_margins(const yaml::node& section, const manifest& plugin, measure_settings& into);

}  // namespace gpusweep
