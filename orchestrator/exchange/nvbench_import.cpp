// One run for each device, one experiment for each benchmark, and one cell for each state. nvbench
// measures in one process, so every figure is a single round.
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/quantity.hpp"
#include "exchange/formats.hpp"
#include "exchange/run_builder.hpp"

namespace gpusweep {
namespace {

using nlohmann::json;

constexpr std::string_view main_metric = "cold_time_gpu_mean";

// nvbench writes numbers as strings.
std::string text_of(const json& value) {
  return value.is_string() ? value.get<std::string>() : value.dump();
}

std::optional<converted_metric> summary_metric(const std::string& tag, const std::string& hint) {
  const std::string name = replace_all(tag.starts_with("nv/") ? tag.substr(3) : tag, "/", "_");
  const auto make = [&](const char* unit, direction better, double factor) {
    return converted_metric{{name, unit, better, name == main_metric}, factor};
  };
  if (name.ends_with("walltime")) return std::nullopt;  // of nvbench itself
  if (hint == "duration") return make("us", direction::lower, 1e6);
  if (hint == "byte_rate") return make("GB/s", direction::higher, 1e-9);
  if (hint == "item_rate") return make("1/s", direction::higher, 1);
  if (hint == "percentage")
    return make("%", name.ends_with("utilization") ? direction::higher : direction::neither, 100);
  return make(hint == "bytes" ? "B" : "count", direction::neither, 1);
}

void add_summary(cell_record& to, const json& summary) {
  const auto converted = summary_metric(summary.at("tag"), summary.value("hint", ""));
  if (!converted || !summary.contains("data")) return;
  for (const json& datum : summary["data"]) {
    if (datum.at("name") != "value" || datum.at("type") == "string") continue;
    // The noise of too few samples is "inf" or null.
    if (const auto value = split_quantity(text_of(datum.at("value"))))
      run_builder::add_sample(to, converted->measured, 1, value->number * converted->factor);
  }
}

void add_state(run_builder& run, const std::string& benchmark, const json& state) {
  std::vector<setting_ptr> given;
  for (const json& axis : state.at("axis_values"))
    given.push_back(untyped_setting(axis.at("name").get<std::string>(), text_of(axis.at("value"))));
  const manifest none;
  cell_record& into = run.cell_for(benchmark, none, make_cell(none, given));
  for (const json& summary : state.at("summaries")) add_summary(into, summary);
  if (state.value("is_skipped", false) || into.results.empty()) {
    into.status = cell_status::unsupported;
    into.detail = state.value("skip_reason", "nvbench recorded no figure");
    into.results = {{{std::string(main_metric), "us", direction::lower, true}, {}, {}}};
  }
}

run_builder start_run(const json& device, const json& all_devices,
                      const import_settings& settings) {
  run_info info;
  info.source = run_source::imported;
  info.device = device.at("name");
  info.target = settings.target.empty() ? info.device : settings.target;
  const auto shares_target = [&](const json& other) {
    return !settings.target.empty() || other.at("name") == device["name"];
  };
  if (std::ranges::count_if(all_devices, shares_target) > 1)
    info.target += "-" + text_of(device.at("id"));
  run_builder run(info);
  for (const auto& [key, value] : device.items()) {
    if (key != "name" && key != "id") run.record().environment[key] = text_of(value);
  }
  return run;
}

}  // namespace

void import_nvbench(const json& root, const import_settings& settings) {
  if (root.value("/meta/version/json/major"_json_pointer, 0) != 1)
    throw input_error("only version 1 of nvbench's JSON format can be read");
  std::map<std::string, run_builder> runs;
  for (const json& device : root.at("devices"))
    runs.emplace(text_of(device.at("id")), start_run(device, root["devices"], settings));
  for (const json& benchmark : root.at("benchmarks")) {
    for (const json& state : benchmark.at("states")) {
      const auto run = runs.find(text_of(state.at("device")));
      if (run == runs.end()) {
        throw input_error(
            fmt::format("the state {} names no device of the file", state.at("name").dump()));
      }
      add_state(run->second, benchmark.at("name"), state);
    }
  }
  for (auto& [id, run] : runs) {
    if (!run.record().cells.empty()) settings.deliver(run.finish(settings.now));
  }
}

}  // namespace gpusweep
