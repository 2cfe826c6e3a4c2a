#pragma once

#include "experiment/subjects/program/own_program.hpp"

namespace gpusweep {

// Whether the program's build may read this variable of its environment: compilers and make do so
// of their own accord, or the build's command, scripts or makefiles mention it.
bool build_may_read(const own_program& program, const std::string& variable);

}  // namespace gpusweep
