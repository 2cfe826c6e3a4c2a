// trtexec's --exportTimes: a list of inferences from one process, which are the samples of one
// cell.
#include "exchange/tool_json.hpp"

namespace gpusweep {
namespace {

void read_trtexec(const import_input& input, const import_settings& settings) {
  // TensorRT 7 calls the copies `in` and `out`.
  static const std::vector<std::pair<std::string, metric>> durations{
      {"computeMs", time_metric("compute_time")},
      {"latencyMs", time_metric("latency")},
      {"h2dMs", time_metric("to_device_time", false)},
      {"inMs", time_metric("to_device_time", false)},
      {"d2hMs", time_metric("to_host_time", false)},
      {"outMs", time_metric("to_host_time", false)}};
  run_builder run(settings, "trtexec", "", sampling::one_process);
  cell_record& only =
      run.cell_for(settings.experiment.empty() ? "trtexec" : settings.experiment, {});
  for (const json& inference : *input.root) {
    for (const auto& [key, measured] : durations) {
      if (inference.contains(key))
        run_builder::add_sample(only, measured, 1, inference[key].get<double>() * 1e3);
    }
  }
  settings.deliver(run.finish(settings.now));
}

}  // namespace

import_format trtexec_format() {
  const auto recognises = [](const import_input& input) {
    return input.root->is_array() && input.root->contains("/0/computeMs"_json_pointer);
  };
  return {"trtexec", recognises, read_trtexec};
}

}  // namespace gpusweep
