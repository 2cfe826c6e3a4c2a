#pragma once

#include <string>

#include "sdk/jit/compiler.hpp"
#include "sdk/jit/program_text.hpp"

namespace gpusweep {
namespace sdk {

// The job for a program, with all its paths as they are on the target. Sources are under
// `directory`, where they are yet to be written. Libraries are in the cache, since a host function
// loads them long after its build. Throws `unsupported` if the options are only for another kind of
// device, and compile_error.
compile_job plan_job(const program_text& program, int architecture, const std::string& directory);

void write_sources(const program_text& program, const compile_job& job);

}  // namespace sdk
}  // namespace gpusweep
