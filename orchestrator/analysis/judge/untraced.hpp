#pragma once

#include "model/manifest.hpp"
#include "model/results/run.hpp"

namespace gpusweep {

// The metric that was to decide by a trace, if an ok cell lacks it. Otherwise null. A failed trace
// fails no cell, so whoever gives a verdict must ask.
inline const metric* untraced_metric(const manifest& plugin, const measure_settings& settings,
                                     const cell_record& cell) {
  if (cell.status != cell_status::ok || !settings.takes("trace")) return nullptr;
  for (const declared_metric& each : plugin.metrics) {
    if (each.decides && each.pass == "trace" && cell.find(each.name) == nullptr) return &each;
  }
  return nullptr;
}

}  // namespace gpusweep
