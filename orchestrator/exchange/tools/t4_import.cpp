// T4, the format in which autotuners exchange results: one experiment, with a cell for each
// configuration.
#include <cmath>

#include "analysis/statistics.hpp"
#include "base/units.hpp"
#include "exchange/tools/tuner_results.hpp"

namespace gpusweep {
namespace {

// Published files have "miliseconds" too.
double microseconds_in(const json& unit) {
  const auto factor = unit_factor(replace_all(lower(text_of(unit)), "milis", "millis"), "us");
  if (!factor) throw json_fault(unit.dump() + " is not a unit of time", unit);
  return *factor;
}

cell_status status_of_configuration(const json& result) {
  static const std::map<std::string, cell_status> known{{"correct", cell_status::ok},
                                                        {"constraints", cell_status::unsupported},
                                                        {"correctness", cell_status::wrong_result},
                                                        {"timeout", cell_status::timeout}};
  const auto found = known.find(result.value("invalidity", "correct"));
  if (found == known.end()) return cell_status::error;
  const bool is_wrong =
      found->second == cell_status::ok && result.value("correctness", json(1)) == 0;
  return is_wrong ? cell_status::wrong_result : found->second;
}

void add_measurements(cell_record& to, const json& result, double us_per_unit) {
  const std::set<std::string> objectives = objectives_in(result.value("objectives", json()));
  const json none;
  std::vector<double> times = scaled_numbers(
      result.contains("/times/runtimes"_json_pointer) ? result["times"]["runtimes"] : none,
      us_per_unit);
  double time_us = times.empty() ? NAN : mean(times);
  std::string failure;
  for_each_in(
      result.contains("measurements") ? result["measurements"] : none, [&](const json& each) {
        const std::string name = each.at("name");
        const std::string unit = each.value("unit", "");
        const json& value = each.at("value");
        if (failure.empty()) failure = failure_in(value, objectives.contains(name));
        const auto is_number = [](const json& one) { return one.is_number(); };
        if (!failure.empty() || value.empty() || !std::ranges::all_of(value, is_number)) return;
        const double figure = value.is_array() ? mean(scaled_numbers(value, 1)) : number_in(value);
        if (name == "time") {
          time_us = figure * (unit.empty() ? us_per_unit : microseconds_in(each["unit"]));
          return;
        }
        const auto factor = unit_factor(unit, "us");
        run_builder::add_sample(to,
                                tuner_metric(name, factor ? "us" : unit, objectives.contains(name)),
                                1, figure * factor.value_or(1));
      });
  if (!std::isnan(time_us)) add_tuned_time(to, time_us, std::move(times));
  if (failure.empty() && to.results.empty()) failure = "the configuration has no figure";
  if (!failure.empty()) run_builder::fail(to, cell_status::error, failure, time_metric("time"));
}

void read_t4(const import_input& input, const import_settings& settings) {
  const json& root = *input.root;
  const json metadata = root.value("metadata", json::object());
  const double us_per_unit =
      metadata.contains("timeunit") ? microseconds_in(root["metadata"]["timeunit"]) : 1e3;
  const std::string device = metadata.value("device", json()).is_string() ? metadata["device"] : "";
  run_builder run(settings, device, sampling::one_process);
  run.record().info.device = device;
  add_facts(run, metadata, {"device", "timeunit", "timestamp"});
  std::string earliest;
  for_each_in(root["results"], [&](const json& result) {
    cell_record& into = run.cell_for(settings.experiment.empty() ? "t4" : settings.experiment,
                                     settings_in(result.at("configuration")));
    note_timestamp(run, result, earliest, settings);
    // A search that comes back to a configuration lists its figures again.
    if (const cell_status status = status_of_configuration(result); status != cell_status::ok) {
      run_builder::fail(into, status,
                        "the tuner's verdict is " + (status == cell_status::wrong_result
                                                         ? "a wrong result"
                                                         : result["invalidity"].dump()),
                        time_metric("time"));
    } else if (into.results.empty()) {
      add_measurements(into, result, us_per_unit);
    }
  });
  settings.deliver(run.finish(settings.now));
}

}  // namespace

import_format t4_format() {
  const auto recognises = [](const import_input& input) {
    return input.root->contains("/results/0/configuration"_json_pointer);
  };
  return {"T4", "t4", recognises, read_t4};
}

}  // namespace gpusweep
