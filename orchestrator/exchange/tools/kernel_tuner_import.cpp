// A Kernel Tuner cache: one run of one experiment, with a cell for each configuration. The tuner
// appends to it as it goes, and closes its JSON only at the end.
#include "exchange/tools/tuner_results.hpp"

namespace gpusweep {
namespace {

// [4096, 4096, 1] is 4096x4096. Empty if the file has none.
std::string problem_size_of(const json& root) {
  std::vector<std::string> sizes;
  for (const json& each : root.value("problem_size", json())) sizes.push_back(text_of(each));
  while (sizes.size() > 1 && sizes.back() == "1") sizes.pop_back();
  return join(sizes, "x");
}

void add_configuration(cell_record& to, const json& entry, const std::set<std::string>& not_figures,
                       const std::set<std::string>& objectives) {
  for (const auto& [key, value] : entry.items()) {
    if (not_figures.contains(key)) continue;
    const bool is_objective = objectives.contains(key);
    const std::string failure =
        key == "__error__" ? text_of(value) : failure_in(value, is_objective);
    if (!failure.empty()) {
      run_builder::fail(to, cell_status::error, failure, time_metric("time"));
      return;
    }
    if (!value.is_number()) continue;
    if (key == "time") {
      add_tuned_time(
          to, value.get<double>() * 1e3,
          entry.contains("times") ? scaled_numbers(entry["times"], 1e3) : std::vector<double>());
    } else {
      run_builder::add_sample(to, tuner_metric(key, "", is_objective), 1, value.get<double>());
    }
  }
  if (to.results.empty())
    run_builder::fail(to, cell_status::error, "the configuration has no figure",
                      time_metric("time"));
}

void read_kernel_tuner(const import_input& input, const import_settings& settings) {
  const json& root = *input.root;
  run_builder run(settings, root.at("device_name"), sampling::one_process);
  run.record().info.device = root["device_name"];
  const std::vector<std::string> names = root["tune_params_keys"];
  const std::string size =
      std::ranges::count(names, "problem_size") == 0 ? problem_size_of(root) : "";
  const std::set<std::string> objectives = objectives_in(root.value("objective", json()));
  std::set<std::string> not_figures{"compile_time", "verification_time", "benchmark_time",
                                    "strategy_time", "framework_time"};
  not_figures.insert(names.begin(), names.end());
  const std::string kernel = root.at("kernel_name");
  std::string earliest;
  for_each_in(root["cache"], [&](const json& entry) {
    if (entry.is_null()) return;
    std::vector<setting_ptr> given = transformed(names, [&](const std::string& name) {
      return untyped_setting(name, text_of(entry.at(name)));
    });
    if (!size.empty()) given.push_back(untyped_setting("problem_size", size));
    add_configuration(run.cell_for(kernel, given), entry, not_figures, objectives);
    note_timestamp(run, entry, earliest, settings);
  });
  settings.deliver(run.finish(settings.now));
}

}  // namespace

import_format kernel_tuner_format() {
  const auto recognises = [](const import_input& input) {
    return input.root->contains("tune_params_keys") && input.root->contains("cache");
  };
  return {"Kernel Tuner", "kernel-tuner", recognises, read_kernel_tuner, json_shape::unfinished};
}

}  // namespace gpusweep
