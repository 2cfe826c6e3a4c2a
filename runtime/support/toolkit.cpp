#include "sdk/toolkit.hpp"

#include <glob.h>
#include <sstream>

#include "sdk/failure.hpp"
#include "sdk/system.hpp"

namespace gpusweep {
namespace sdk {
namespace {

std::vector<std::string> matching(const std::string& pattern) {
  glob_t found;
  std::vector<std::string> paths;
  // NOLINTNEXTLINE(concurrency-mt-unsafe): it is safe without GLOB_TILDE
  if (glob(pattern.c_str(), 0, nullptr, &found) == 0) {
    paths.assign(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  }
  globfree(&found);
  return paths;
}

std::vector<std::string> candidates(const std::string& name) {
  const std::string file = "lib" + name + ".so";
  // The driver's unversioned library may be the toolkit's stub, and nothing else has a version 1.
  std::vector<std::string> all = {file + ".1", file};
  for (const std::string& root : toolkit_roots()) {
    for (const char* folder : {"lib64", "lib", "extras/CUPTI/lib64"}) {
      for (const std::string& path : matching(concat(root, '/', folder, '/', file, '*'))) {
        all.push_back(path);
      }
    }
  }
  for (const char* version : {".13", ".12", ".11.2", ".10.2"}) all.push_back(file + version);
  return all;
}

}  // namespace

std::vector<std::string> toolkit_roots() {
  std::vector<std::string> roots;
  for (const char* name : {"CUDA_HOME", "CUDA_PATH"}) {
    if (!environment_value(name).empty()) roots.push_back(environment_value(name));
  }
  std::istringstream path(environment_value("PATH"));
  for (std::string folder; std::getline(path, folder, ':');) {
    if (file_exists(folder + "/nvcc")) roots.push_back(directory_of(folder));
  }
  for (const char* pattern : {"/usr/local/cuda", "/opt/cuda", "/usr/local/cuda-*"}) {
    for (const std::string& root : matching(pattern)) roots.push_back(root);
  }
  return roots;
}

toolkit_library::toolkit_library(const std::string& name, const char* override) : name_(name) {
  const std::string chosen = environment_value(override);
  if (chosen == "none") return;
  for (const std::string& path :
       chosen.empty() ? candidates(name) : std::vector<std::string>{chosen}) {
    handle_ = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (is_loaded()) return;
  }
}

std::string toolkit_library::path_of(const char* function) const {
  Dl_info place;
  return has(function) && dladdr(dlsym(handle_, function), &place) != 0 ? place.dli_fname : "";
}

}  // namespace sdk
}  // namespace gpusweep
