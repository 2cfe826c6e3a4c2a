#pragma once

#include <string>
#include <vector>

#include "kernel_spec/source_outline.hpp"

namespace gpusweep {

// What the source's first launch of a kernel fixes by constants. What it leaves open is empty.
struct launch_site {
  std::vector<std::string> template_arguments;
  std::vector<std::string> threads;
};

launch_site first_launch_of(const std::string& kernel, const sdk::source_outline& source);

}  // namespace gpusweep
