#include "sdk/jit/compiler.hpp"

#include <algorithm>

#include "support/strings.hpp"

namespace gpusweep {
namespace sdk {

bool has_option(const compile_job& job, const std::string& name) {
  return std::any_of(job.options.begin(), job.options.end(), [&](const compiler_option& each) {
    return each.tool == option_tool::nvcc && each.name == name;
  });
}

std::string default_dialect(int major_version) {
  if (major_version >= 11) return "-std=c++17";
  return major_version >= 9 ? "-std=c++14" : "-std=c++11";
}

std::string word_for(const compiler_option& option) {
  if (option.kind == option_kind::macro) return option.name + replaced(option.value, "\\,", ",");
  const bool needs_sign = option.name.size() > 2 && !option.value.empty();
  return option.name + (needs_sign ? "=" : "") + option.value;
}

}  // namespace sdk
}  // namespace gpusweep
