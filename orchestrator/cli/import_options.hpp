#pragma once

#include <vector>

#include "cli/command.hpp"
#include "exchange/importer.hpp"

// How to read foreign files, which `import` and `diff` share.

namespace gpusweep {

std::vector<option> import_options();

// Everything but `deliver`.
import_settings import_settings_from(workspace& here, const arguments& given);

}  // namespace gpusweep
