#include "model/pass.hpp"

namespace gpusweep {

std::deque<pass>& all_passes() {
  static std::deque<pass> all{
      pass{.name = "sanitize",
           .description =
               "Run each cell once under compute-sanitizer. `tune` does so for its finalists.",
           .gives = "check by compute-sanitizer",
           .leaves = pass::product::check,
           .taken = pass::extent::each_cell,
           .unstated = pass::extent::on_request},
      pass{.name = "sustained",
           .description = "Measure `sustained_time` for all cells or none, not just where the "
                          "device slows down.",
           .gives = "sustained time",
           .unstated = pass::extent::last_round},
      pass{.name = "energy",
           .description = "Measure `energy` and `power`.",
           .gives = "energy",
           .needs = pass::need::device_alone,
           .metrics = energy_metrics()},
      pass{.name = "roofs",
           .description = "Whether to measure the device's roofs, for `explain`.",
           .gives = "roofs",
           .leaves = pass::product::records,
           .taken = pass::extent::once,
           .unstated = pass::extent::once,
           .serves = "flops"},
      pass{.name = "counters",
           .description = "Read the hardware's counters: the usual ones, or those listed.",
           .gives = "counters",
           .leaves = pass::product::chosen_metrics,
           .needs = pass::need::cupti,
           .taken = pass::extent::each_cell,
           .metrics = counter_metrics()},
      pass{.name = "trace",
           .description = "Whether to measure the metrics that need CUPTI.",
           .gives = "traced metrics",
           .needs = pass::need::cupti,
           .unstated = pass::extent::each_round},
      pass{.name = "diagnose",
           .description =
               "With a command's `trace`, whether to look for the causes that `diagnose` "
               "knows, in one more execution of each cell.",
           .gives = "causes",
           .leaves = pass::product::records,
           .needs = pass::need::cupti,
           .taken = pass::extent::each_cell,
           .unstated = pass::extent::each_cell,
           .serves = "summed_time"},
      pass{.name = "timeline",
           .description = "Record what `gpusweep timeline` shows.",
           .gives = "timeline",
           .leaves = pass::product::records,
           .needs = pass::need::cupti,
           .taken = pass::extent::each_cell}};
  return all;
}

std::vector<instrument_metric> instrument_metrics() {
  std::vector<instrument_metric> all;
  for (const pass& each : all_passes())
    all.insert(all.end(), each.metrics.begin(), each.metrics.end());
  return all;
}

}  // namespace gpusweep
