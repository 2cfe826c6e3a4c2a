// A Kernel Tuner cache: one run of one experiment, with a cell for each configuration. The tuner
// appends to it as it goes, and closes its JSON only at the end.
#include <set>

#include "exchange/tool_json.hpp"

namespace gpusweep {
namespace {

// Older versions give a failure this time, and newer ones give its name.
constexpr double failed_time = 1e20;

std::string failure_of(const json& entry) {
  if (entry.contains("__error__")) return text_of(entry["__error__"]);
  const json time = entry.value("time", json(0));
  if (time.is_number()) return time >= failed_time ? "the configuration failed" : "";
  return text_of(time);
}

void add_figures(cell_record& to, const json& entry, const std::set<std::string>& not_figures) {
  for (const auto& [key, value] : entry.items()) {
    if (!value.is_number() || not_figures.contains(key)) continue;
    if (key == "time") {
      round_record& round = run_builder::round_for(to, time_metric(key), 1);
      round.value = value.get<double>() * 1e3;  // the mean of the times
      round.samples = scaled_numbers(entry.value("times", json::array()), 1e3);
      if (round.samples.empty()) round.samples = {round.value};
      continue;
    }
    // People name a metric of their own after its unit, as in "GFLOP/s".
    const bool is_rate = metric_for({}, key, key).measured.better == direction::higher;
    run_builder::add_sample(
        to, {key, is_rate ? key : "", is_rate ? direction::higher : direction::neither, false}, 1,
        value.get<double>());
  }
}

void read_kernel_tuner(const import_input& input, const import_settings& settings) {
  const json& root = *input.root;
  run_builder run(settings, "kernel-tuner", root.at("device_name"), sampling::one_process);
  run_info& info = run.record().info;
  info.device = root["device_name"];
  run.record().environment["problem_size"] = text_of(root.value("problem_size", json("")));
  const std::vector<std::string> names = root["tune_params_keys"];
  std::set<std::string> not_figures{"compile_time", "verification_time", "benchmark_time",
                                    "strategy_time", "framework_time"};
  not_figures.insert(names.begin(), names.end());
  std::string earliest;
  for (const json& entry : root["cache"]) {
    if (entry.is_null()) continue;
    cell_record& into =
        run.cell_for(root.at("kernel_name"), transformed(names, [&](const std::string& name) {
                       return untyped_setting(name, text_of(entry.at(name)));
                     }));
    if (const std::string failure = failure_of(entry); failure.empty()) {
      add_figures(into, entry, not_figures);
    } else {
      run_builder::fail(into, cell_status::error, failure, time_metric("time"));
    }
    if (const std::string time = entry.value("timestamp", earliest);
        earliest.empty() || time < earliest)
      earliest = time;
  }
  if (!earliest.empty()) info.started_at = parse_date(earliest);
  settings.deliver(run.finish(settings.now));
}

}  // namespace

import_format kernel_tuner_format() {
  const auto recognises = [](const import_input& input) {
    return input.root->contains("tune_params_keys") && input.root->contains("cache");
  };
  return {"Kernel Tuner", recognises, read_kernel_tuner, true};
}

}  // namespace gpusweep
