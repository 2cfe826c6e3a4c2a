#pragma once

#include <functional>
#include <set>
#include <string>

#include "sdk/program/execution.hpp"

namespace gpusweep {
namespace sdk {

// After a private copy's path, a list of the fallbacks that its build has made itself.
const char* const remade_suffix = ".remade";

// Lays out a fresh copy without those paths, and builds it.
using copy_builder = std::function<execution(const std::set<std::string>& withheld)>;

// Builds the job's copy with only those of its fallbacks that the build doesn't make. Finding them
// takes further builds, and so the answer is kept under `scratch` for the experiment's other ones.
execution build_with_fallbacks(const program_job& job, const std::string& scratch,
                               const copy_builder& build);

}  // namespace sdk
}  // namespace gpusweep
