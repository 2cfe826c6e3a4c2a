#pragma once

#include "audit/audit.hpp"

namespace gpusweep {
namespace sdk {

struct found_role {
  role use;

  // For each element, whether the kernel writes it. Empty unless it does so without reading it.
  std::string written;
};

// A program's output often holds the very same result from the frame before, so what a launch has
// changed doesn't show what it writes. This replays it on other contents to find out.
// Each buffer is an input, with what it held in the program. `after` has what each held afterwards.
// Throws wrong_result if the replay doesn't give that.
std::vector<found_role> find_roles(test_stand& kernel,
                                   const std::vector<std::shared_ptr<const std::string>>& after,
                                   const audit_settings& settings);

}  // namespace sdk
}  // namespace gpusweep
