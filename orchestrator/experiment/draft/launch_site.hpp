#pragma once

#include <string>
#include <vector>

#include "experiment/draft/source_stream.hpp"

namespace gpusweep {

// What a source's launches of a kernel suggest. What they leave open is empty.
struct launch_site {
  std::vector<std::string> template_arguments;
  std::vector<std::string> threads;

  // Every launch has these threads, however the source is built and whatever its input.
  bool are_threads_certain = false;
};

// The first launch whose threads can be told, or else the first.
launch_site launch_of(const std::string& kernel, const source_stream& source);

}  // namespace gpusweep
