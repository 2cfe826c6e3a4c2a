#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

#include "model/results/run.hpp"

// A whole run as one JSON object: an element of `gpusweep export --format json`.

namespace gpusweep {

std::string run_to_json(const run_record& run);

// Throws input_error or nlohmann's own exceptions.
run_record run_from_json(const nlohmann::json& object);

}  // namespace gpusweep
