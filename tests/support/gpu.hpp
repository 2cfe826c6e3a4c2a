#pragma once

#include "support/catch.hpp"
#include "support/sandbox.hpp"

#define SKIP_WITHOUT_GPU() SKIP_UNLESS(has_gpu(), "no GPU")

namespace gpusweep::test {

// Only "no GPU" skips: any other failure to run must show as one.
inline bool has_gpu() {
  static const bool found = [] {
    sandbox box;
    box.write("probe.yaml", "matrix: {kernel: empty}\nmeasure: {rounds: 1}");
    const finished probe = box.run({"run", "probe.yaml"});
    return probe.status != 3 || probe.err.find("no GPU") == std::string::npos;
  }();
  return found;
}

inline finished run_on_gpu(sandbox& box, const std::string& yaml) {
  box.write("sweep.yaml", yaml);
  return box.run({"run", "sweep.yaml"});
}

// The cells that are neither ok nor ruled out by the device, with the reasons.
inline words failed_cells(const sandbox& box) {
  return box.query(
      "SELECT cell, status, detail FROM cells WHERE status NOT IN ('ok', 'unsupported')");
}

}  // namespace gpusweep::test
