#pragma once

#include <filesystem>
#include <vector>

#include "experiment/draft/source_stream.hpp"
#include "kernel_spec/source/source_outline.hpp"

namespace gpusweep {

// A CUDA file with all that it includes, as far as that can be found in its project.
struct draft_sources {
  sdk::source_outline outline;
  source_stream stream;
  std::vector<std::filesystem::path> include_dirs;
};

// A header that isn't beside its includer is sought in the folders above, and in those of their
// subfolders that usually hold headers. Throws input_error.
draft_sources read_draft_sources(const std::filesystem::path& file);

}  // namespace gpusweep
