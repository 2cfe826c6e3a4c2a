#pragma once

#include "kernel_spec/stage_scope.hpp"
#include "sdk/jit/compiler.hpp"

namespace gpusweep {
namespace sdk {

// The program's own code, for a capture without a source. It lasts as long as the process. Throws
// `unsupported` on another architecture.
const compiled_program& captured_program(const stage_scope& scope, int architecture);

// Throws std::invalid_argument unless the rebuilt kernel takes what the captured one took.
void require_captured_signature(const compiled_program& rebuilt, const stage_scope& scope);

// What the code calls a captured variable. Nothing if it no longer has one.
std::string variable_like(const std::string& captured, const compiled_program& in);

}  // namespace sdk
}  // namespace gpusweep
