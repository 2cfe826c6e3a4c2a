#pragma once

#include "engine/versions/versions.hpp"

namespace gpusweep {

// The commit that the working tree is held against for `--against REVISION`. It adds a note where
// their histories have parted. Throws input_error where a verdict would be on more than the change,
// or on less.
git_commit base_of_change(const versions& sources, const std::string& revision,
                          std::vector<std::string>& notes);

}  // namespace gpusweep
