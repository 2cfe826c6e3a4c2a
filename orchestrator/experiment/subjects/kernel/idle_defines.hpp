#pragma once

#include <span>

#include "experiment/subjects/kernel/kernels_section.hpp"
#include "model/cell.hpp"

namespace gpusweep {

// Fails at a kernel if the cells sweep one of its `defines` that nothing uses, since they would all
// measure the same code under different names.
void refuse_idle_defines(const kernels_section& section, std::span<const cell> cells);

}  // namespace gpusweep
