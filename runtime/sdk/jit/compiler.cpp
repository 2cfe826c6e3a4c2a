#include "sdk/jit/compiler.hpp"

#include "support/strings.hpp"

namespace gpusweep {
namespace sdk {

std::vector<std::string> options_for(const compile_job& job, int major_version) {
  std::vector<std::string> options = job.options;
  for (const std::string& each : options) {
    if (starts_with(each, "-std") || starts_with(each, "--std")) return options;
  }
  const char* const older = major_version >= 9 ? "-std=c++14" : "-std=c++11";
  options.emplace_back(major_version >= 11 ? "-std=c++17" : older);
  return options;
}

}  // namespace sdk
}  // namespace gpusweep
