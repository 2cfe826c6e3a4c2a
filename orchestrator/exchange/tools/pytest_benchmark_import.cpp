// pytest-benchmark's JSON: an experiment for each test, and a cell for each set of its parameters.
// What it calls rounds are samples of one process.
#include <set>

#include "exchange/tools/tool_json.hpp"

namespace gpusweep {
namespace {

std::string without_parameters(const std::string& name) {
  return name.substr(0, name.find('['));
}

// An object is written with its address, which differs in each run. The test's id doesn't.
std::vector<setting_ptr> settings_of(const json& test) {
  const json parameters = test.value("params", json());
  const auto is_object = [](const json& value) {
    return value.dump().find("UNSERIALIZABLE") != std::string::npos;
  };
  if (std::ranges::none_of(parameters, is_object)) return settings_in(parameters);
  return {untyped_setting("id", text_of(test.at("param")))};
}

run_builder start_pytest_run(const json& root, const import_settings& settings) {
  const json& machine = root.at("machine_info");
  run_builder run(settings, machine.value("node", ""), sampling::one_process);
  add_facts(run, machine, {"node"});
  for (const auto& [fact, place] :
       {std::pair{"cpu", "/cpu/brand_raw"}, {"num_cpus", "/cpu/count"}}) {
    if (machine.contains(json::json_pointer(place)))
      run.record().environment[fact] = text_of(machine[json::json_pointer(place)]);
  }
  run_info& info = run.record().info;
  if (root.contains("datetime")) info.started_at = date_in(root["datetime"], settings);
  const std::string commit = text_of(root.value("/commit_info/id"_json_pointer, json("")));
  if (is_commit_id(commit)) {
    info.git_commit = commit;
    info.git_dirty = root["commit_info"].value("dirty", false);
  }
  return run;
}

void read_pytest_benchmark(const import_input& input, const import_settings& settings) {
  const json& tests = input.root->at("benchmarks");
  std::map<std::string, std::set<std::string>> places;
  for_each_in(tests, [&](const json& test) {
    places[without_parameters(test.at("name"))].insert(without_parameters(test.at("fullname")));
  });
  run_builder run = start_pytest_run(*input.root, settings);
  for_each_in(tests, [&](const json& test) {
    const std::string name = without_parameters(test["name"]);
    cell_record& into = run.new_cell(
        places[name].size() == 1 ? name : without_parameters(test["fullname"]), settings_of(test));
    const json& figures = test.at("stats");
    // A file that was saved without --benchmark-save-data has no samples.
    if (figures.contains("data")) {
      for (const double each : scaled_numbers(figures["data"], 1e6))
        run_builder::add_sample(into, time_metric("time"), 1, each);
    } else {
      run_builder::add_reported(into, time_metric("time"), number_in(figures.at("median")) * 1e6,
                                number_in(figures.at("stddev")) * 1e6, figures.at("rounds"));
    }
  });
  // The branch is no part of the UUID, so that a run that is stored without it is still known.
  run_record made = run.finish(settings.now);
  const json branch = input.root->value("/commit_info/branch"_json_pointer, json());
  // Where there is none, it has "(detached head)" or "(unknown)".
  if (branch.is_string() && !text_of(branch).starts_with('(')) made.info.git_branch = branch;
  made.info.is_on_side_branch = settings.is_on_side_branch(made);
  settings.deliver(std::move(made));
}

}  // namespace

import_format pytest_benchmark_format() {
  const auto recognises = [](const import_input& input) {
    return input.root->contains("benchmarks") && input.root->contains("machine_info");
  };
  return {"pytest-benchmark", "pytest-benchmark", recognises, read_pytest_benchmark};
}

}  // namespace gpusweep
