#pragma once

#include <string>

#include "sdk/jit/compiler.hpp"

// Compiled programs on disk. A key holds all that went into one, and is stored with it, so neither
// two keys with one hash nor a damaged file can give the wrong code.
namespace gpusweep {
namespace sdk {

bool load_program(const std::string& key, compiled_program& program);
void store_program(const std::string& key, const compiled_program& program);

}  // namespace sdk
}  // namespace gpusweep
