#pragma once

#include <string>

#include "model/manifest.hpp"

namespace gpusweep {

// Reads a plugin.yaml. `file` is the name that errors give.
manifest parse_manifest(const std::string& text, const std::string& file);

}  // namespace gpusweep
