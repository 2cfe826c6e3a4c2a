#pragma once

#include <string>

#include "kernel_spec/stage_scope.hpp"
#include "sdk/jit/compiler.hpp"

namespace gpusweep {
namespace sdk {

// The types of all that a stage describes, from its plain program. Throws std::invalid_argument
// unless the descriptions fit them. Adds a warning where a type is taken from the signature
// instead.
stage_types read_signature(const compiled_program& program, const stage_scope& scope,
                           text_list& warnings);

// What the driver calls one of the `symbols` in a program's PTX.
std::string symbol_name(const compiled_program& program, std::size_t number);

}  // namespace sdk
}  // namespace gpusweep
