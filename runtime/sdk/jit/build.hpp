#pragma once

#include "sdk/jit/compiler.hpp"
#include "sdk/jit/program_text.hpp"
#include "support/failure.hpp"

namespace gpusweep {
namespace sdk {

class missing_compiler : public unsupported {
 public:
  using unsupported::unsupported;
};

// For a machine without a device: the newest usual architecture that its compiler knows.
int usual_architecture();

// From the cache, else by NVRTC, else by nvcc, which also takes host code and the whole standard
// library. The result lasts as long as the process. Throws `unsupported` for want of a compiler or
// at a limit of the device, compile_error with the user's file and line, and machine_fault.
const compiled_program& build_program(const program_text& program, int architecture);

// The PTX as a fat binary, from the cache or by nvcc. Throws std::runtime_error.
std::string assembled(const std::string& ptx);

}  // namespace sdk
}  // namespace gpusweep
