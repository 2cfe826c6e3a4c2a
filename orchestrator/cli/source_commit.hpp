#pragma once

namespace gpusweep {

// The commit that the program was built from. cmake/source_commit.cmake writes the definition.
const char* source_commit();

}  // namespace gpusweep
