#pragma once

#include <string>

// Takes from a compiler's output what a user needs, with paths relative to the experiment's file.
namespace gpusweep {
namespace sdk {

// The first few.
std::string errors_in(const std::string& log);

// Those about the user's own code, each once.
std::string warnings_in(const std::string& log);

// Throws `unsupported` if the errors are a limit of the device, and adds the cure to one that has
// it.
std::string with_cause(const std::string& errors, int architecture);

}  // namespace sdk
}  // namespace gpusweep
