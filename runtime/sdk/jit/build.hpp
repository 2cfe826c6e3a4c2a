#pragma once

#include "sdk/jit/compiler.hpp"
#include "sdk/jit/program_text.hpp"

namespace gpusweep {
namespace sdk {

// From the cache, else by NVRTC, else by nvcc, which also takes host code and the whole standard
// library. The result lasts as long as the process. Throws `unsupported` if the target has neither
// compiler, and compile_error with the user's file and line.
const compiled_program& build_program(const program_text& program, int architecture);

}  // namespace sdk
}  // namespace gpusweep
