#pragma once

#include <vector>

#include "cli/command.hpp"

namespace gpusweep {

// It completes the commands that `list` gives, with their own options and the common ones.
command completion_command(std::vector<command> (*list)(), std::vector<option> common);

}  // namespace gpusweep
