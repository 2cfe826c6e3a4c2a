#pragma once

#include <string>
#include <vector>

#include "experiment/yaml/yaml_node.hpp"
#include "model/manifest.hpp"
#include "model/pass.hpp"

namespace gpusweep {

// Whether its key under `measure:` switches a pass on. A name or a list of them does.
bool read_switch(const yaml::fields& measure, const pass& which);

// The plugin, or a copy of it that also has the metrics that `measure:` asks for. An unknown
// counter adds a warning, since the timings are worth having without it.
manifest_ptr with_instruments(const yaml::fields& measure, const manifest_ptr& plugin,
                              std::vector<std::string>& warnings);

}  // namespace gpusweep
