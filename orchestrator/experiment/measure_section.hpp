#pragma once

#include "experiment/yaml_node.hpp"
#include "model/manifest.hpp"
#include "model/measure_settings.hpp"

namespace gpusweep {

measure_settings read_measure(const yaml::node& section, const manifest& plugin,
                              measure_settings defaults);

}  // namespace gpusweep
