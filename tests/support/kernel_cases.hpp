#pragma once

#include "support/cases.hpp"
#include "support/gpu.hpp"
#include "support/own_kernels.hpp"

namespace gpusweep::test {

// Holds a copy of a folder of tests/data/cases/kernels.
struct kernel_case : sandbox {
  explicit kernel_case(const std::string& name) { fs::copy(case_file("kernels/" + name), path()); }

  // With the default settings.
  int measure(const std::string& file = "e.yaml") {
    const finished done = run({"run", file});
    UNSCOPED_INFO(done.out << done.err);
    return done.status;
  }

  void edit(const std::string& file, const std::string& from, const std::string& to) const {
    write(file, replace_all(read(path(file)), from, to));
  }
};

// Of the last run's one cell whose key is like that, in SQL's sense.
inline double figure_of(const sandbox& box, const std::string& cell, const std::string& metric) {
  return box.number(
      "SELECT value FROM results WHERE run_id = (SELECT max(id) FROM runs) AND cell LIKE '" + cell +
      "' AND metric = '" + metric + "'");
}

}  // namespace gpusweep::test
