#pragma once

#include <string>
#include <string_view>

namespace gpusweep {

std::string random_uuid();

// The same text always gives the same UUID, which is how an import recognises a run.
std::string uuid_of(std::string_view content);

}  // namespace gpusweep
