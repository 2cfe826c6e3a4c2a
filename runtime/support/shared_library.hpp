#pragma once

#include <dlfcn.h>

namespace gpusweep {
namespace sdk {

// A driver's library, whose headers a board may lack. Its functions return 0 for success. It is
// never unloaded.
class shared_library {
 public:
  static const int missing = -1;

  explicit shared_library(const char* name) : handle_(dlopen(name, RTLD_NOW | RTLD_LOCAL)) {}

  // The arguments must have exactly the types of the function's parameters.
  template <class... Arguments>
  int call(const char* name, Arguments... arguments) const {
    void* function = handle_ != nullptr ? dlsym(handle_, name) : nullptr;
    if (function == nullptr) return missing;
    return reinterpret_cast<int (*)(Arguments...)>(function)(arguments...);
  }

 private:
  void* handle_;
};

}  // namespace sdk
}  // namespace gpusweep
