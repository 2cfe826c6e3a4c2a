#pragma once

#include <optional>
#include <string>
#include <utility>

#include "experiment/yaml/yaml_node.hpp"
#include "model/metric.hpp"

// What a `tune:` section says before the experiment's metrics are known.
namespace gpusweep {

yaml::fields tune_fields(const yaml::node& section);

// The value of `minimise` or `maximise`, or null.
std::pair<const yaml::node*, direction> stated_objective(const yaml::fields& fields);

// The way in which that drives this metric or a part of it.
std::optional<direction> direction_sought(const yaml::node& section, const std::string& name);

}  // namespace gpusweep
