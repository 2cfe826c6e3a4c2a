#pragma once

#include <string>
#include <vector>

#include "sdk/jit/compiler.hpp"
#include "support/catch.hpp"
#include "support/sandbox.hpp"

#define SKIP_WITHOUT_COMPILERS() \
  SKIP_UNLESS(gpusweep::sdk::find_nvrtc() && gpusweep::sdk::find_nvcc(), "no NVRTC or no nvcc")

namespace gpusweep::test {

// Runs an experiment's kernels through the compilers, with no GPU.
inline finished compile(sandbox& box, const std::string& yaml, const words& options = {}) {
  return box.sweep(yaml + "\nplugin: compiling\nmeasure: {rounds: 1}", options);
}

// Of a kernel's first cell in the last run.
inline std::string of_kernel(const sandbox& box, const std::string& kernel,
                             const std::string& column) {
  return box
      .query("SELECT " + column +
             " FROM cells WHERE run_id = (SELECT max(id) FROM runs) AND json_extract(params, "
             "'$.kernel') = '" +
             kernel + "'")
      .at(0);
}

// "ok", or the status and the detail.
inline std::string outcome_of(const sandbox& box, const std::string& kernel) {
  return of_kernel(box, kernel,
                   "CASE status WHEN 'ok' THEN 'ok' ELSE status || ': ' || detail END");
}

inline std::string detail_of(const sandbox& box, const std::string& kernel) {
  return of_kernel(box, kernel, "coalesce(detail, '')");
}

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
