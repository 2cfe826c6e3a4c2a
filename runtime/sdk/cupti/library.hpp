#pragma once

#include "support/toolkit.hpp"

// The library is loaded at run time, since a target may lack it. Its header gives the types.
#define GPUSWEEP_CUPTI(name) cupti_library().function<decltype(name)>(#name)

namespace gpusweep {
namespace sdk {

const toolkit_library& cupti_library();

// Throws `unsupported` unless the result is CUPTI_SUCCESS, with the fix where one is known.
void check_cupti(int result);

}  // namespace sdk
}  // namespace gpusweep
