#pragma once

#include <ostream>
#include <span>

#include "model/manifest.hpp"
#include "report/format.hpp"

namespace gpusweep {

// Each plugin's parameters and metrics. The Markdown form is docs/plugin-reference.md.
void print_plugins(std::ostream& out, std::span<const manifest_ptr> plugins, format style);

}  // namespace gpusweep
