#pragma once

#include <set>

#include "exchange/tools/tool_json.hpp"

namespace gpusweep {

// What a Kernel Tuner cache and a T4 file share. The tuner writes both.

// Why a configuration failed, if this value stands for that and not for a figure. The tuner writes
// a failure's name under `time`, under the objective or under `__error__`, as its version has it.
// Old versions write a huge number, which is negative where more is better.
inline std::string failure_in(const json& value, bool is_objective) {
  if (value.is_number())
    return is_objective && std::abs(value.get<double>()) >= 1e20 ? "the configuration failed" : "";
  if (value.is_null()) return is_objective ? "the configuration has no figure" : "";
  const bool is_failure_name = value.is_string() && text_of(value).ends_with("Config");
  return is_failure_name || (is_objective && value.is_string()) ? text_of(value) : "";
}

// One name or a list of them, and `time`.
inline std::set<std::string> objectives_in(const json& given) {
  std::set<std::string> names{"time"};
  for (const json& each : given) names.insert(text_of(each));
  return names;
}

// People name a metric of their own after its unit, as in "GFLOP/s". An objective decides if it is
// known which way is better.
inline metric tuner_metric(const std::string& name, const std::string& unit, bool is_objective) {
  static const std::map<std::string, direction> usual{{"cost", direction::lower},
                                                      {"energy", direction::lower},
                                                      {"fitness", direction::higher},
                                                      {"loss", direction::lower}};
  const bool is_rate = unit.empty() && direction_of(name) == direction::higher;
  metric made{name, is_rate ? name : unit, direction_of(is_rate ? name : unit), false};
  if (is_objective && usual.contains(name)) made.better = usual.at(name);
  made.decides = is_objective && made.better != direction::neither;
  return made;
}

// `mean_us` is the tuner's own figure, which its samples don't replace.
inline void add_tuned_time(cell_record& to, double mean_us, std::vector<double> samples_us) {
  if (samples_us.empty()) samples_us = {mean_us};
  run_builder::round_for(to, time_metric("time"), 1) = {1, mean_us, std::move(samples_us)};
}

// The run starts with its earliest entry.
inline void note_timestamp(run_builder& run, const json& entry, std::string& earliest,
                           const import_settings& settings) {
  const std::string time = entry.value("timestamp", "");
  if (time.empty() || (!earliest.empty() && time >= earliest)) return;
  earliest = time;
  run.record().info.started_at = date_in(entry["timestamp"], settings);
}

}  // namespace gpusweep
