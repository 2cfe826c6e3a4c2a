#pragma once

#include <dlfcn.h>
#include <stdexcept>
#include <string>
#include <vector>

// The parts of CUDA that are found at run time, since a target may lack them.
namespace gpusweep {
namespace sdk {

// What find_toolkit.sh prints: CUDA_HOME first, then the other toolkits from the newest down.
const std::vector<std::string>& toolkit_roots();

// Its functions return 0 for success. It is never unloaded.
class toolkit_library {
 public:
  // Looks for lib<name>.so, in any version. The environment variable `override` may give its path
  // instead, or `none`.
  toolkit_library(const std::string& name, const char* override);

  // The file of just this name, wherever the loader finds it.
  explicit toolkit_library(const char* file)
      : name_(file), handle_(dlopen(file, RTLD_NOW | RTLD_LOCAL)) {}

  bool is_loaded() const { return handle_ != nullptr; }
  bool has(const char* function) const {
    return is_loaded() && dlsym(handle_, function) != nullptr;
  }

  // The file that holds this function.
  std::string path_of(const char* function) const;

  template <class Function>
  Function* function(const char* name) const {
    if (!has(name)) throw std::runtime_error(name_ + " has no " + name);
    return reinterpret_cast<Function*>(dlsym(handle_, name));
  }

  template <class Function>
  void find(const char* name, Function*& found) const {
    found = function<Function>(name);
  }

  // The arguments must have exactly the types of the function's parameters.
  template <class... Arguments>
  int call(const char* name, Arguments... arguments) const {
    return function<int(Arguments...)>(name)(arguments...);
  }

  // Likewise, but a function that the library lacks only fails.
  template <class... Arguments>
  int try_call(const char* name, Arguments... arguments) const {
    return has(name) ? call(name, arguments...) : -1;
  }

 private:
  std::string name_;
  void* handle_ = nullptr;
};

const toolkit_library& driver_library();

}  // namespace sdk
}  // namespace gpusweep
