#pragma once

#include <functional>
#include <set>
#include <string>

#include "sdk/program/execution.hpp"
#include "sdk/program/file_log.hpp"

namespace gpusweep {
namespace sdk {

// Executes a command through the given starter.
using withheld_execution = std::function<execution(const executor& starter)>;

// Gives those of the files that a command makes when it finds them missing, as it does a cache.
// Nothing outside `scratch` is changed. `usual` is the log of an execution that had them all.
std::set<std::string> made_if_missing(const std::set<std::string>& files, const file_log& usual,
                                      const std::string& scratch, const executor& starter,
                                      const withheld_execution& execute);

}  // namespace sdk
}  // namespace gpusweep
