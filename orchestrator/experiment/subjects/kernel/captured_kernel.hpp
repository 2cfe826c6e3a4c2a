#pragma once

#include "experiment/subjects/kernel/kernel_stage.hpp"

namespace gpusweep {

// The name under which a capture keeps that data.
std::string name_of_captured(std::string_view bytes);

// Reads the key `capture`. Its data is only looked for, and is read if a target lacks it.
void read_capture(const yaml::fields& entry, kernel_files& files, kernel_stage& made);

}  // namespace gpusweep
