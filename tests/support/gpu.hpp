#pragma once

#include "support/catch.hpp"
#include "support/sandbox.hpp"

#define SKIP_WITHOUT_GPU() SKIP_UNLESS(has_gpu(), "no GPU")

namespace gpusweep::test {

// For a matrix of hundreds of cells. Other tests keep to the default settings, as users do.
inline constexpr const char* briefly = "\nmeasure: {rounds: 1, max_samples: 3, timeout: 120s}";

// Axes of a matrix.
inline constexpr const char* every_layout =
    "streams: [default, 2], memory: [device, pageable, pinned, registered, zero_copy, managed, "
    "managed_prefetch, managed_attached, pool]";

// Each with axes that take it through its ways to run a kernel. Some need one that they can wrap.
inline std::vector<std::pair<std::string, std::string>> every_plugin(bool wraps = true) {
  return {{"throughput", "cache: cold"},
          {"roundtrip", wraps ? "dispatch: [launch, graph, flag, persistent], chain: 2"
                              : "dispatch: [launch, graph], chain: 2"},
          {"queue", std::string("steps: 2, launches_per_step: 3, clear: [true, false], submit: ") +
                        (wraps ? "[graph, fused]" : "graph")},
          {"lifecycle", "init: [host, device], reuse: 2"},
          {"overlap", "order: breadth_first"},
          {"contention", wraps ? "host_threads: 2, query: occupancy" : "host_threads: 2"}};
}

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

// Every cell must be ok, unless it uses something that the device says it lacks, and then it must
// be unsupported. Gives the others, with the reasons.
inline words failed_cells(const sandbox& box) {
  return box.query(R"(
SELECT cell, status, detail FROM (
  SELECT cell, status, detail, cell || ' ' AS uses, value || ',' AS lacks
  FROM cells JOIN environment USING (run_id) WHERE key = 'lacks')
WHERE status != CASE
  WHEN uses LIKE '%=registered %' AND lacks LIKE '%=registered,%'
    OR uses LIKE '%=pool %' AND lacks LIKE '%=pool,%'
    OR uses LIKE '%=managed_prefetch %' AND lacks LIKE '%=managed_prefetch,%'
    OR uses LIKE '%=per_thread %' AND lacks LIKE '%=per_thread,%'
    OR uses LIKE '%=graph %' AND lacks LIKE '%=graph,%'
    OR (uses LIKE '%=persistent %=managed%' OR uses LIKE '%=flag %=managed%')
      AND lacks LIKE '%persistent with%'
  THEN 'unsupported' ELSE 'ok' END)");
}

}  // namespace gpusweep::test
