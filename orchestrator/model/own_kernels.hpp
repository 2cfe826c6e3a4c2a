#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "model/parameter.hpp"

namespace gpusweep {

// A file that a kernel or the program of the experiment needs.
struct kernel_file {
  std::string path;  // relative to the experiment's file
  std::string digest;
  std::shared_ptr<const std::string> bytes;  // a stored run has those of sources only
  bool is_source = false;
};

// What a worker needs to know about an entry of `kernels:`.
struct own_kernel {
  std::map<std::string, std::string> options;
  std::vector<kernel_file> files;
  std::set<std::string> compiled_in;  // cells that agree on parameters of these names share a build
  bool calls_host = false;
};

struct own_kernels {
  std::map<std::string, own_kernel> by_name;
  std::vector<setting_ptr> shadowed;  // the defaults of parameters whose names the file has taken
};

}  // namespace gpusweep
