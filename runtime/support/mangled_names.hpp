#pragma once

#include <string>
#include <vector>

namespace gpusweep {
namespace sdk {

// As C++ spells it, or the name itself if it isn't mangled.
std::string demangled(const std::string& name);

// A function's mangled name, taken apart.
struct function_name {
  explicit function_name(const std::string& mangled);

  std::string whole;  // as its source may name it: "camera::blur<float, 16>"
  std::string bare;   // "blur"
  bool has_types = false;
  std::vector<std::string> parameter_types;  // without `const` and spaces: "float*"
};

}  // namespace sdk
}  // namespace gpusweep
