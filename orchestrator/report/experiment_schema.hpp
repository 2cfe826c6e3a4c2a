#pragma once

#include <span>
#include <string>

#include "model/manifest.hpp"

namespace gpusweep {

// The JSON Schema (draft 7) of experiment files that use these plugins.
std::string experiment_schema(std::span<const manifest_ptr> plugins);

}  // namespace gpusweep
