#include "sdk/counters/observer.hpp"

#include <cmath>

#include "sdk/api/observer.hpp"
#include "sdk/counters/profiler.hpp"
#include "sdk/cupti/traced_runs.hpp"
#include "support/strings.hpp"

namespace gpusweep {
namespace sdk {
namespace {

// Each takes about 100 KiB, and a millisecond in every pass.
const std::size_t most_kernels = 2048;

// Scheduling takes as long as counting, so all of a worker's cells share it. It is never destroyed,
// since CUPTI may be gone by then.
const counter_set& set_of(const std::string& chip, const std::vector<std::string>& metrics) {
  static auto& made = *new std::map<std::vector<std::string>, counter_set>();
  if (made.count(metrics) == 0) made.insert(std::make_pair(metrics, counter_set(chip, metrics)));
  return made.at(metrics);
}

void record_counts(const counter_set& set, const std::vector<counter_readings>& readings,
                   const std::vector<std::string>& parts, const recorder& out) {
  std::map<std::string, std::vector<const counter_readings*>> by_suffix;
  for (std::size_t i = 0; i < readings.size(); ++i) {
    by_suffix[""].push_back(&readings[i]);
    if (!parts.empty()) by_suffix[':' + parts[i]].push_back(&readings[i]);
  }
  for (const auto& each : by_suffix) {
    for (const counter_formula& formula : set.formulas()) {
      const double value = formula.value_of(each.second);
      if (std::isfinite(value)) out.record(formula.metric + each.first, value);
    }
  }
}

void count_cell(const cell& cell, recorder& out, int device_number) {
  const std::string chip = chip_of_device(device_number);
  const counter_set& set = set_of(chip, wanted_metrics(cell));
  if (!set.unknown().empty()) {
    out.fact("warning",
             concat("the device has no counter ", joined(set.unknown(), ", "),
                    "; `ncu --query-metrics-mode all --chips ", chip, "` lists those that it has"));
  }
  if (set.formulas().empty()) return;

  // The profiler doesn't name its ranges, so a trace of one turn does.
  std::unique_ptr<tracer> tracing(new tracer(tracer::extent::serial_kernels));
  watch_loop(cell, out, [&](const loop& turn) {
    const std::vector<trace_event> kernels = outline_of(turn).kernels;
    tracing = nullptr;
    if (kernels.empty()) throw unsupported("CUPTI saw no kernel in a run");
    if (kernels.size() > most_kernels)
      throw unsupported(concat("a run has over ", most_kernels, " kernels"));
    record_counts(set, set.count(turn, kernels.size()),
                  parts_of(kernels, kernels.size(), out.parts()), out);
  });
}

}  // namespace

void observe_counters(const cell& cell, recorder& out, int device_number) {
  try {
    count_cell(cell, out, device_number);
  } catch (...) {
    release_counters();
    throw;
  }
  if (!cell.options().has("more")) release_counters();
}

}  // namespace sdk
}  // namespace gpusweep
