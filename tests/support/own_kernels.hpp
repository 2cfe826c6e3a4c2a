#pragma once

#include <string>
#include <vector>

#include "sdk/jit/compiler.hpp"
#include "support/catch.hpp"

#define SKIP_WITHOUT_COMPILERS() \
  SKIP_UNLESS(gpusweep::sdk::find_nvrtc() && gpusweep::sdk::find_nvcc(), "no NVRTC or no nvcc")

namespace gpusweep::test {

// Version 1 of NumPy's format.
inline std::string npy(const std::string& type, const std::string& shape,
                       const std::string& values) {
  const std::string header =
      "{'descr': '" + type + "', 'fortran_order': False, 'shape': " + shape + ", }\n";
  return std::string("\x93NUMPY\x01\0", 8) + static_cast<char>(header.size()) + '\0' + header +
         values;
}

template <class Number>
std::string bytes_of(const std::vector<Number>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(Number)};
}

}  // namespace gpusweep::test
