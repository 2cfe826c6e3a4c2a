#pragma once

#include <string>
#include <vector>

#include "engine/nightly/timer_text.hpp"

namespace gpusweep {

// Gives the job those of this process's variables that choose the toolkit, the device and
// gpusweep's own folders. They are known by their whole names, because any other may hold a secret.
// Returns the names of those that were left out although they look like CUDA's or gpusweep's.
std::vector<std::string> pass_on_environment(daily_job& job);

}  // namespace gpusweep
