// trtexec's --exportTimes lists the inferences of one process, which are the samples of one cell.
// Its --exportProfile lists the layers, which are a cell each.
#include "exchange/tools/tool_json.hpp"

namespace gpusweep {
namespace {

void add_inferences(cell_record& to, const json& inferences) {
  // TensorRT 7 calls the copies `in` and `out`.
  static const std::vector<std::pair<std::string, metric>> durations{
      {"computeMs", time_metric("compute_time")},
      {"latencyMs", time_metric("latency")},
      {"h2dMs", time_metric("to_device_time", false)},
      {"inMs", time_metric("to_device_time", false)},
      {"d2hMs", time_metric("to_host_time", false)},
      {"outMs", time_metric("to_host_time", false)}};
  for_each_in(inferences, [&](const json& inference) {
    for (const auto& [key, measured] : durations) {
      if (inference.contains(key))
        run_builder::add_sample(to, measured, 1, number_in(inference[key]) * 1e3);
    }
  });
}

// A new engine may fuse and name its layers differently, so their sum is a cell too.
void add_layers(run_builder& run, const std::string& experiment, const json& entries) {
  std::int64_t inferences = 1;
  double sum_us = 0;
  for_each_in(entries, [&](const json& entry) {
    inferences = entry.value("count", inferences);
    if (entry.contains("count") && !entry.contains("name")) return;
    const double mean_us = number_in(entry.at("averageMs")) * 1e3;
    // Older versions give no median.
    const double time_us =
        entry.contains("medianMs") ? number_in(entry["medianMs"]) * 1e3 : mean_us;
    run_builder::add_reported(
        run.new_cell(experiment, {untyped_setting("layer", text_of(entry.at("name")))}),
        time_metric("layer_time"), time_us, 0, inferences);
    sum_us += mean_us;
  });
  run_builder::add_reported(run.cell_for(experiment, {}), time_metric("all_layers_time"), sum_us, 0,
                            inferences);
}

bool lists_inferences(const json& root) {
  return root.is_array() && root.contains("/0/computeMs"_json_pointer);
}

void read_trtexec(const import_input& input, const import_settings& settings) {
  run_builder run(settings, "", sampling::one_process);
  const std::string experiment = settings.experiment.empty() ? "trtexec" : settings.experiment;
  if (lists_inferences(*input.root)) {
    add_inferences(run.cell_for(experiment, {}), *input.root);
  } else {
    add_layers(run, experiment, *input.root);
  }
  settings.deliver(run.finish(settings.now));
}

}  // namespace

import_format trtexec_format() {
  const auto recognises = [](const import_input& input) {
    const json& root = *input.root;
    return lists_inferences(root) ||
           (root.is_array() && !root.empty() && root.back().contains("averageMs"));
  };
  return {"trtexec", "trtexec", recognises, read_trtexec};
}

}  // namespace gpusweep
