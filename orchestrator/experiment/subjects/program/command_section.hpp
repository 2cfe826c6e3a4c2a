#pragma once

#include "experiment/subjects/subject_kind.hpp"

namespace gpusweep {

// An existing program, under `command:`.
subject_kind program_kind();

// The plugin's manifest for a program that has no file. It starts in that directory of the target.
manifest_ptr program_in_place(const manifest& plugin, const std::vector<std::string>& words,
                              const std::filesystem::path& directory);

}  // namespace gpusweep
