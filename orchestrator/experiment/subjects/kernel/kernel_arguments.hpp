#pragma once

#include "experiment/subjects/kernel/kernel_stage.hpp"
#include "experiment/subjects/kernel/stage_names.hpp"

namespace gpusweep {

// Reads the `args` and `symbols` of an entry, with their fields, into a stage whose code is read.
void read_arguments(const yaml::fields& entry, stage_names& names, kernel_files& files,
                    kernel_stage& stage);

}  // namespace gpusweep
