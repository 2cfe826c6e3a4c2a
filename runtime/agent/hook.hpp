#pragma once

#include <functional>
#include <string>

namespace gpusweep {
namespace agent {

// Runs a target's `before` or `after` in a shell, and throws with the end of its output if it fails
// or takes too long. It is killed if `go_on` turns false. What it leaves in the background stays.
void run_hook(const std::string& command, const std::function<bool()>& go_on);

}  // namespace agent
}  // namespace gpusweep
