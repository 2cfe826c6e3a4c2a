#pragma once

#include <filesystem>
#include <string>

namespace gpusweep {

// The text of an experiment for the kernels of a CUDA file, to be saved in `directory`. Throws
// input_error if the file has none.
std::string draft_experiment(const std::filesystem::path& source,
                             const std::filesystem::path& directory);

}  // namespace gpusweep
